"""Which of a run's photos or cases a review holds, and in what order."""

import numpy as np

from labelpond.annotation.model import Model
from labelpond.errors import InputError
from labelpond_web.datasets.models import Kind
from labelpond_web.jobs.store import path_of
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.reviews.models import Item, Order
from labelpond_web.runs.models import Run


def select(run: Run, order: str, size: int, seed: int) -> list[Item]:
    rng = np.random.default_rng(seed)
    if run.dataset.kind == Kind.SCANS:
        return _cases(run, order, rng)[:size]
    tagging = Tagging(run)
    if order == Order.SUSPECT:
        return _suspects(tagging)[:size]
    return [
        Item(
            photo_id=int(tagging.photo_ids[row]),
            proposed=tagging.given_tags(row),
            labelled=tagging.true_tags(row),
        )
        for row in _photo_rows(tagging, order, rng)[:size]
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
    fit = Model.load(path_of(tagging.run.model)).fit if tagging.run.model else None
    if not (fit and fit.suspects):
        raise InputError("This run suspects no training label.")
    ids = tagging.training_ids[fit.suspects.rows]
    items: dict[int, Item] = {}
    for pk, row, column in zip(ids, tagging.known.rows_of(ids), fit.suspects.columns, strict=True):
        labelled = tagging.known.labels.tags_of(row)
        item = items.setdefault(pk, Item(photo_id=int(pk), proposed=labelled, labelled=labelled))
        item.proposed = sorted(set(item.proposed) ^ {fit.concepts[column]})
    return list(items.values())


def _cases(run: Run, order: str, rng: np.random.Generator) -> list[Item]:
    results = list(run.cases.all())
    if order == Order.SUSPECT:
        raise InputError("For scans, choose the worst first: doubtful references are among them.")
    keys = {
        Order.RANDOM: rng.random(len(results)).tolist(),
        Order.WORST: [result.headline.get("dice") for result in results],
        Order.UNCERTAIN: [(u := result.outcome.uncertainty) and -u for result in results],
    }[Order(order)]
    ranked = sorted((key, index) for index, key in enumerate(keys) if key is not None)
    if not ranked:
        lacking = "reference masks" if order == Order.WORST else "probabilities"
        raise InputError(f"This run has no {lacking} to order its cases by.")
    return [Item(result=results[index]) for _, index in ranked]
