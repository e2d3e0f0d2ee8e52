"""The filters that also put photos in an order.

Each is given the photos that have passed so far, as a bool for each row of the labels.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labelpond.annotation.insights import Insights
from labelpond.annotation.labels import Split
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.explore import indexes, insights, queries
from labelpond_web.explore.alignment import places_in, values_at
from labelpond_web.explore.filters import PhotoFilters
from labelpond_web.explore.mistakes import photo_counts
from labelpond_web.explore.readiness import NotReady
from labelpond_web.jobs.store import path_of
from labelpond_web.results.annotation.outcomes import ConceptOutcomes
from labelpond_web.results.annotation.tagging import Tagging


@dataclass(frozen=True)
class PhotoRanking:
    keys: np.ndarray  # for each row of the labels: the highest comes first, and NaN does not match
    caption: Callable[[int], str]  # of a row


def by_nearness(
    dataset: Dataset, known: PhotoLabels, filters: PhotoFilters, passing: np.ndarray
) -> PhotoRanking:
    """Rank by nearness to a sentence or a photo or, given both, by the mean of the two cosines."""
    index = indexes.ready_index(dataset, ["siglip"] if filters.q else list(indexes.TITLES))
    indexed, vectors = indexes.opened(index.content), []
    if filters.q:
        query = queries.ask_text(dataset, filters.q)
        if not query.vector:
            raise NotReady(query.job, "Searching")
        vectors.append(np.frombuffer(query.vector, np.float32))
    if filters.like:
        if (own := indexed.vector_of(filters.like)) is None:
            raise InputError("That photo is not in the index, so nothing can be compared with it.")
        vectors.append(own)
    rows = places_in(known.photo_ids, indexed.photo_ids)
    allowed = values_at(passing, rows, False)
    found, cosines = indexed.search.nearest(np.mean(vectors, axis=0), filters.nearest, allowed)
    keys = np.full(len(passing), np.nan, np.float32)
    keys[rows[found]] = cosines
    return PhotoRanking(keys, lambda row: f"cosine {keys[row]:.3f}")


def by_run(
    dataset: Dataset, known: PhotoLabels, filters: PhotoFilters, passing: np.ndarray
) -> PhotoRanking:
    """Rank photos by a run. Hits and mistakes are by the labels that the run was scored on."""
    if (run := dataset.runs.exclude(annotation=None).filter(pk=filters.run or 0).first()) is None:
        raise InputError("Choose one of this dataset’s finished runs.")
    tagging = Tagging(run)
    if filters.tag:
        return _by_score(tagging, known, filters)
    if filters.min_score is not None or filters.max_score is not None:
        raise InputError("Name the run’s tag whose score is meant.")
    if filters.outcome in ("", "given"):
        rows = places_in(tagging.photo_ids, known.photo_ids)
        return PhotoRanking(
            np.where(rows >= 0, 0.0, np.nan),
            lambda row: f"Run: {', '.join(tagging.given_tags(rows[row])) or 'no tags'}",
        )
    counts = photo_counts(tagging)
    counted = {
        "hits": counts.hits,
        "false-alarms": counts.false_alarms,
        "misses": counts.misses,
        "mistakes": counts.false_alarms + counts.misses,
    }[filters.outcome]
    tested = places_in(counts.photo_ids, known.photo_ids)

    def caption(row: int) -> str:
        right, wrong, missed = (
            each[tested[row]] for each in (counts.hits, counts.false_alarms, counts.misses)
        )
        return f"{right} right, {wrong} wrong, {missed} missed"

    return PhotoRanking(values_at(np.where(counted, counted, np.nan), tested, np.nan), caption)


def _by_score(tagging: Tagging, known: PhotoLabels, filters: PhotoFilters) -> PhotoRanking:
    columns = {folded(name): column for column, name in enumerate(tagging.prediction.concepts)}
    if (column := columns.get(folded(filters.tag))) is None:
        raise InputError(f"The run “{tagging.run}” has no tag “{filters.tag}”.")
    outcomes = ConceptOutcomes.of(tagging, column)
    scores = outcomes.scores
    is_kept = outcomes.having(filters.outcome) if filters.outcome else np.ones(len(scores), bool)
    if filters.min_score is not None:
        is_kept = is_kept & (scores >= filters.min_score)
    if filters.max_score is not None:
        is_kept = is_kept & (scores <= filters.max_score)
    rows = places_in(tagging.photo_ids, known.photo_ids)
    keys = np.where(is_kept, -scores if filters.outcome == "misses" else scores, np.nan)
    return PhotoRanking(values_at(keys, rows, np.nan), lambda row: f"Score {scores[rows[row]]:.3f}")


def by_duplicates(
    dataset: Dataset, known: PhotoLabels, filters: PhotoFilters, passing: np.ndarray
) -> PhotoRanking:
    """A group's photos come together, and the largest groups first."""
    assert dataset.current
    insight = insights.insight_into(dataset.current)
    if not insight.content:
        raise NotReady(insight.job, "Finding duplicates")
    found, listed = Insights.load(path_of(insight.content)), dataset.current.photo_labels
    groups = np.repeat(np.arange(len(found.exact)), np.diff(found.starts))
    if filters.duplicates == "spare":
        # Each group keeps one photo: one with labels if it has any, and for training if it can.
        split = listed.labels.split[found.duplicates]
        order = np.lexsort((split == Split.TEST, split == Split.UNLABELLED, groups))
        is_kept = np.ones(len(groups), bool)
        is_kept[order[found.starts[:-1]]] = False
    else:
        is_kept = insights.kinds_of_group(found)[filters.duplicates][groups]
    places = places_in(listed.photo_ids[found.duplicates], known.photo_ids)
    keys = values_at(np.where(is_kept, -groups, np.nan), places, np.nan)
    return PhotoRanking(keys, lambda row: f"Group {1 - keys[row]:,.0f}")
