"""Which of a run's photos or cases a review holds, and in what order."""

from collections.abc import Iterable, Sequence

import numpy as np

from labelpond.errors import InputError
from labelpond_web.datasets.models import ChangeSet, Kind
from labelpond_web.datasets.truth import PhotoTruth
from labelpond_web.datasets.truth.naming import RunConcepts
from labelpond_web.explore.alignment import places_in
from labelpond_web.results.annotation.suspects import suspected_labels
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.reviews.models import Item, Order
from labelpond_web.runs.models import Run


def select(run: Run, base: ChangeSet, order: str, size: int, seed: int | None) -> list[Item]:
    """Choose a review's items.

    Photos come with the labels that they have after `base`, which may follow the run's.
    """
    if order == Order.CHOSEN:
        raise InputError("A review of selected photos starts in the dataset's Photos tab.")
    rng = np.random.default_rng(seed)
    if run.dataset.kind == Kind.SCANS:
        return _cases(run, order, rng)[:size]
    tagging = Tagging(run)
    labels = _LatestLabels(run, base.photo_truth())
    if order == Order.SUSPECT:
        return _suspects(tagging, labels)[:size]
    rows = _photo_rows(tagging, order, rng)
    rows = rows[labels.known.rows_of(tagging.photo_ids[rows]) >= 0][:size]
    if not len(rows):
        raise InputError("This run tagged no photo that the dataset still holds.")
    return [labels.item(int(tagging.photo_ids[row]), tagging.given_tags(row)) for row in rows]


def select_chosen(run: Run, photo_ids: Sequence[int]) -> list[Item]:
    """Make items of chosen photos. One that the run did not tag is proposed with its labels."""
    tagging, labels = Tagging(run), _LatestLabels(run, run.dataset.photo_truth())
    ids = np.array(photo_ids, np.int64)
    ids, items = ids[labels.known.rows_of(ids) >= 0], []
    for pk, row in zip(ids.tolist(), places_in(tagging.photo_ids, ids), strict=True):
        items.append(item := labels.item(pk, tagging.given_tags(row) if row >= 0 else ()))
        if row < 0:
            item.proposed = item.presumed
    return items


class _LatestLabels:
    """It spells a run's tags as the dataset does now, after any renaming or merging."""

    def __init__(self, run: Run, truth: PhotoTruth) -> None:
        self.known = truth.photo_labels
        self._concepts = RunConcepts(run.version.photo_labels.vocabulary, truth.vocabulary)

    def titles(self, tags: Iterable[str]) -> list[str]:
        """Return the tags' present titles, without concepts that were dropped since the run."""
        titles = []
        for tag in tags:
            if (concept_id := self._concepts.find(tag)) is not None:
                titles.append(self.known.vocabulary.title(concept_id))
            elif self._concepts.is_new(tag):
                titles.append(tag)
        return list(dict.fromkeys(titles))

    def item(self, photo_id: int, proposed: Iterable[str]) -> Item:
        labels, [row] = self.known.labels, self.known.rows_of([photo_id])
        labelled = labels.tags_of(row) if labels.split[row] else None
        return Item(photo_id=photo_id, proposed=self.titles(proposed), labelled=labelled)


def _photo_rows(tagging: Tagging, order: str, rng: np.random.Generator) -> np.ndarray:
    parts = tagging.prediction.parts
    if order == Order.RANDOM:
        return rng.permutation(len(tagging.photo_ids))
    if order == Order.UNCERTAIN:
        # A concept's lowest given score stands for its threshold, whatever the annotator.
        given = [part.scores.min(axis=0, where=part.decided, initial=np.inf) for part in parts()]
        lowest = np.min(given, axis=0)
        margins = [np.abs(part.scores - lowest).min(axis=1) for part in parts()]
        return np.argsort(np.concatenate(margins), kind="stable")
    rows = tagging.test_rows
    if not len(rows):
        raise InputError("Without test labels there is no telling which photos are worst.")
    mistakes = tagging.mistakes(tagging.prediction.concepts)[rows]
    return rows[np.argsort(-mistakes, kind="stable")]


def _suspects(tagging: Tagging, labels: _LatestLabels) -> list[Item]:
    """Each photo is proposed with its suspected labels put right, unless they have been since."""
    items: dict[int, Item] = {}
    for suspect in suspected_labels(tagging):
        pk = suspect.photo_id
        if labels.known.rows_of([pk])[0] >= 0:
            if pk not in items:
                items[pk] = item = labels.item(pk, ())
                item.proposed = item.presumed
            was_tagged = suspect.concept in tagging.known.labels.tags_of(
                *tagging.known.rows_of([pk])
            )
            proposed, doubted = set(items[pk].proposed), set(labels.titles([suspect.concept]))
            items[pk].proposed = sorted(proposed - doubted if was_tagged else proposed | doubted)
    doubtful = [item for item in items.values() if set(item.proposed) != set(item.labelled or ())]
    if not doubtful:
        raise InputError("This run suspects no training label that is still as it was.")
    return doubtful


def _cases(run: Run, order: str, rng: np.random.Generator) -> list[Item]:
    if order == Order.SUSPECT:
        raise InputError("For scans, choose the worst first: doubtful references are among them.")
    results = list(run.cases.all())
    if order == Order.RANDOM:
        return [Item(result=results[index]) for index in np.argsort(rng.random(len(results)))]
    if order == Order.WORST:
        scored = [result for result in results if result.headline.get("dice") is not None]
        ranked, lacking = sorted(scored, key=lambda r: r.headline["dice"] or 0), "reference masks"
    else:
        judged = [result for result in results if result.outcome.is_judged]
        ranked, lacking = (
            sorted(judged, key=lambda r: r.outcome.trust),
            "confidence or probabilities",
        )
    if not ranked:
        raise InputError(f"This run has no {lacking} to order its cases by.")
    return [Item(result=result) for result in ranked]
