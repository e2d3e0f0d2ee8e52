"""Guessing which concepts a person is about to give a photo."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.datasets.truth.naming import RunConcepts
from labelpond_web.explore.maps import commonest_concepts
from labelpond_web.results.annotation.ordering import highest
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Run

SUGGESTIONS = 12


def likeliest_concepts(
    known: PhotoLabels, photo_id: int, run: Run | None, neighbours: Iterable[int] = ()
) -> list[str]:
    """Go by the run's scores, then by the tags of these rows of the labels, then by frequency."""
    votes = Counter(tag for row in neighbours for tag in known.labels.tags_of(row))
    ranked = chain(
        _by_score(known, photo_id, Tagging(run)) if run else (),
        (tag for tag, _ in votes.most_common(SUGGESTIONS)),
        commonest_concepts(known)[:SUGGESTIONS],
        known.labels.concepts[:SUGGESTIONS],
    )
    return list(dict.fromkeys(ranked))[:SUGGESTIONS]


def _by_score(known: PhotoLabels, photo_id: int, tagging: Tagging) -> Iterator[str]:
    """The run's concepts get the names that they have now, and dropped ones are left out."""
    prediction = tagging.prediction
    concepts = RunConcepts(tagging.known.vocabulary, known.vocabulary)
    for row in np.flatnonzero(tagging.photo_ids == photo_id):
        for column in highest(prediction.scores[row], SUGGESTIONS):
            name = prediction.concepts[column]
            if (concept_id := concepts.find(name)) is not None:
                yield known.vocabulary.title(concept_id)
            elif concepts.is_new(name):
                yield name
