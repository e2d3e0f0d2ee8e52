"""Which of a run's photos or cases a review holds, and in what order."""

import numpy as np

from labelpond.annotation.spelling import folded
from labelpond.errors import InputError
from labelpond_web.datasets.models import Kind
from labelpond_web.results.annotation.suspects import suspected_labels
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.reviews.models import Item, Order
from labelpond_web.runs.models import Run


def select(run: Run, order: str, size: int, seed: int | None) -> list[Item]:
    """Without a seed, every random sample is a new draw."""
    rng = np.random.default_rng(seed)
    if run.dataset.kind == Kind.SCANS:
        return _cases(run, order, rng)[:size]
    tagging = Tagging(run)
    if order == Order.SUSPECT:
        return _suspects(tagging)[:size]
    return _photos(tagging, _photo_rows(tagging, order, rng)[:size])


def _photos(tagging: Tagging, rows: np.ndarray) -> list[Item]:
    """Tags are spelled as the dataset spells them, which a model from elsewhere may not."""
    if not len(rows):
        raise InputError("This run tagged no photo.")
    spelling = {folded(name): name for name in tagging.known.labels.concepts}

    def spelled(tags: list[str]) -> list[str]:
        return [spelling.get(folded(tag), tag) for tag in tags]

    return [
        Item(
            photo_id=int(tagging.photo_ids[row]),
            proposed=spelled(tagging.given_tags(row)),
            labelled=(truth := tagging.true_tags(row)) and spelled(truth),
        )
        for row in rows
    ]


def _photo_rows(tagging: Tagging, order: str, rng: np.random.Generator) -> np.ndarray:
    scores, decided = tagging.prediction.scores, tagging.prediction.decided
    if order == Order.RANDOM:
        return rng.permutation(len(scores))
    if order == Order.UNCERTAIN:
        # A concept's lowest given score stands for its threshold, whatever the annotator.
        lowest = scores.min(axis=0, where=decided, initial=np.inf)
        return np.argsort(np.abs(scores - lowest).min(axis=1), kind="stable")
    rows = tagging.test_rows
    if not len(rows):
        raise InputError("Without test labels there is no telling which photos are worst.")
    mistakes = tagging.mistakes(tagging.prediction.concepts)[rows]
    return rows[np.argsort(-mistakes, kind="stable")]


def _suspects(tagging: Tagging) -> list[Item]:
    """Each photo is proposed with its suspected labels put right."""
    if not (suspects := suspected_labels(tagging)):
        raise InputError("This run suspects no training label.")
    rows = tagging.known.rows_of(np.array([suspect.photo_id for suspect in suspects]))
    items: dict[int, Item] = {}
    for suspect, row in zip(suspects, rows, strict=True):
        pk, labelled = suspect.photo_id, tagging.known.labels.tags_of(row)
        item = items.setdefault(pk, Item(photo_id=pk, proposed=labelled, labelled=labelled))
        item.proposed = sorted(set(item.proposed) ^ {suspect.concept})
    return list(items.values())


def _cases(run: Run, order: str, rng: np.random.Generator) -> list[Item]:
    if order == Order.SUSPECT:
        raise InputError("For scans, choose the worst first: doubtful references are among them.")
    results = list(run.cases.all())
    if order == Order.RANDOM:
        return [Item(result=results[index]) for index in np.argsort(rng.random(len(results)))]
    is_worst = order == Order.WORST
    keys = {r: r.headline.get("dice") if is_worst else r.outcome.uncertainty for r in results}
    known = {result: key for result, key in keys.items() if key is not None}
    ranked = sorted(known, key=known.__getitem__, reverse=not is_worst)
    if not ranked:
        lacking = "reference masks" if is_worst else "probabilities"
        raise InputError(f"This run has no {lacking} to order its cases by.")
    return [Item(result=result) for result in ranked]
