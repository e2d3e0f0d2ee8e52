"""The training labels that a run finds most likely wrong or missing."""

from dataclasses import dataclass

from labelpond_web.results.annotation.tagging import Tagging


@dataclass(frozen=True)
class SuspectedLabel:
    photo_id: int
    concept: str
    given: bool  # True for a label that may be wrong, False for one that may be missing
    doubt: float  # the chance that it is an error
    probability: float  # of the concept, judged from the other photos
    neighbour_ids: list[int]  # nearest first


def suspected_labels(tagging: Tagging) -> list[SuspectedLabel]:
    """List the suspects, the likeliest error first. Only a run that fitted on labels has any."""
    if not tagging.run.model or not tagging.model or not (found := tagging.model.fit.suspects):
        return []
    ids, concepts = tagging.training_ids, tagging.model.concepts
    return list(
        map(
            SuspectedLabel,
            ids[found.rows].tolist(),
            [concepts[column] for column in found.columns],
            found.given.tolist(),
            found.doubt.tolist(),
            found.probability.tolist(),
            ids[found.neighbours].tolist(),
        )
    )
