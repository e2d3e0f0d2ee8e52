"""Finding the photos that pass the browser's filters, and their order."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.shortcuts import get_object_or_404

from labelpond.annotation.labels import Answer
from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.photos import SPLITS
from labelpond_web.datasets.truth import PhotoLabels, Source
from labelpond_web.datasets.truth.naming import ConceptFinder
from labelpond_web.explore import maps, rankings
from labelpond_web.explore.filters import PhotoFilters
from labelpond_web.explore.metadata_indexes import metadata_table
from labelpond_web.explore.rankings import PhotoRanking
from labelpond_web.results.annotation.ordering import highest

STORED_SOURCES = {
    "import": [Source.IMPORT],
    "person": [Source.PERSON, Source.SAMPLED],
    "accepted": [Source.ACCEPTED],
    "taught": [Source.TAUGHT],
}


@dataclass(frozen=True)
class Matches:
    known: PhotoLabels
    rows: np.ndarray  # of the labels, rising
    rankings: list[PhotoRanking]  # the last one decides the order

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def photo_ids(self) -> np.ndarray:
        return self.known.photo_ids[self.rows]

    def first(self, count: int) -> np.ndarray:
        """Give the first rows in the order shown, without sorting the others."""
        if not self.rankings:
            return self.rows[:count]
        return self.rows[highest(self.rankings[-1].keys[self.rows], count)]

    def caption(self, row: int) -> str:
        return " · ".join(ranking.caption(row) for ranking in reversed(self.rankings))


def labels_shown(dataset: Dataset, filters: PhotoFilters) -> PhotoLabels:
    if filters.version is None:
        return dataset.photo_labels
    return get_object_or_404(dataset.versions, number=filters.version).photo_labels


def find_matches(dataset: Dataset, filters: PhotoFilters) -> Matches:
    """A sentence or a likeness takes the nearest of the photos that pass the other filters.

    This raises `NotReady` or `NotIndexed` if a filter needs a job's result.
    """
    known = labels_shown(dataset, filters)
    passing, ranked = np.ones(len(known.photo_ids), bool), []
    for each in (*_by_labels(known, filters), *_by_files(dataset, known.photo_ids, filters)):
        passing &= each
    if filters.area or filters.cluster:
        passing &= maps.within(dataset, known.photo_ids, filters)
    for is_asked, rank in (
        (filters.duplicates, rankings.by_duplicates),
        (filters.is_about_a_run, rankings.by_run),
        (filters.q or filters.like, rankings.by_nearness),
    ):
        if is_asked:
            ranked.append(rank(dataset, known, filters, passing))
            passing &= ~np.isnan(ranked[-1].keys)
    if filters.only:
        passing &= np.isin(known.photo_ids, filters.only)
    if filters.without:
        passing &= ~np.isin(known.photo_ids, filters.without)
    return Matches(known, np.flatnonzero(passing), ranked)


def column_named(known: PhotoLabels, name: str) -> int:
    concept_id = ConceptFinder(known.vocabulary).find(name)
    if concept_id is None or (column := known.column_of(concept_id)) is None:
        raise InputError(f"There is no concept “{name}”.")
    return column


def _by_labels(known: PhotoLabels, filters: PhotoFilters) -> Iterator[np.ndarray]:
    for names, lowest, highest_answer in (
        (filters.concept, Answer.YES, Answer.YES),
        (filters.no, Answer.ABSENT, Answer.NO),
        (filters.unknown, Answer.UNKNOWN, Answer.UNKNOWN),
    ):
        for name in names:
            answers = known.labels.answers([column_named(known, name)])[:, 0]
            yield (answers >= int(lowest)) & (answers <= int(highest_answer))
    if filters.split:
        yield known.labels.split == int(SPLITS[filters.split])
    if filters.source:
        columns = [column_named(known, name) for name in (*filters.concept, *filters.no)]
        yield _has_source(known, filters.source, columns)


def _has_source(known: PhotoLabels, source: str, columns: list[int]) -> np.ndarray:
    """Look at the answers for these concepts and those below them, or else at all answers."""
    labels, sources = known.labels, known.sources
    is_asked = np.array(
        [
            not columns or not {column, *labels.tree.ancestors(column)}.isdisjoint(columns)
            for column in range(len(labels.tree))
        ],
        bool,
    )
    is_stated = is_asked[sources.indices] & (labels.stated.data != Answer.UNKNOWN)
    cells = np.flatnonzero(is_stated & np.isin(sources.data, STORED_SOURCES[source]))
    rows = np.repeat(np.arange(len(labels), dtype=np.int32), np.diff(sources.indptr))
    found = np.zeros(len(labels), bool)
    found[rows[cells]] = True
    if source == "import":  # which also answers by leaving a concept out
        defaults = (labels.defaults[:, is_asked] > Answer.UNKNOWN).sum(axis=1)[labels.default_rows]
        found |= defaults > np.bincount(rows[is_stated], minlength=len(labels))
    return found


def _by_files(dataset: Dataset, ids: np.ndarray, filters: PhotoFilters) -> Iterator[np.ndarray]:
    if filters.name:
        yield metadata_table(dataset).named_like(filters.name, ids)
    if filters.folder:
        yield metadata_table(dataset).in_folder(filters.folder, ids)
    for name, wanted in filters.metadata.items():
        yield metadata_table(dataset).having(name, wanted, ids)
