"""The folders and metadata of a dataset's photos, as columns that filter quickly."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from uuid import UUID

import numpy as np

from labelpond.annotation.reading.metadata import DATE
from labelpond_web.datasets.models import Dataset, Photo, Stage
from labelpond_web.datasets.photos import caseless
from labelpond_web.explore.alignment import places_in, values_at

RANGE = ".."
DAY = len("2024-05-31")


@dataclass(frozen=True, eq=False)
class MetadataColumn:
    values: list[str]  # the distinct ones; the first is "", for photos that have none
    codes: np.ndarray  # int32: each photo's place in `values`

    @cached_property
    def commonest(self) -> list[str]:
        counts = np.bincount(self.codes, minlength=len(self.values))[1:]
        return [self.values[code + 1] for code in np.argsort(-counts, kind="stable")[:100]]

    def passing(self, test: Callable[[str], bool]) -> np.ndarray:
        """Say for each photo whether it has a value that passes. The test gets caseless text."""
        return np.array([bool(value) and test(value) for value in self._caseless])[self.codes]

    def shortened(self, length: int) -> "MetadataColumn":
        """Keep only the start of each value, such as a date's year."""
        values, codes = np.unique([value[:length] for value in self.values], return_inverse=True)
        return MetadataColumn(values.tolist(), codes[self.codes])

    @cached_property
    def _caseless(self) -> list[str]:
        return [caseless(value) for value in self.values]


@dataclass(frozen=True, eq=False)
class MetadataTable:
    photo_ids: np.ndarray
    folders: MetadataColumn
    columns: dict[str, MetadataColumn]

    @classmethod
    def of(cls, photos: Iterable[tuple[int, str, dict[str, str]]]) -> "MetadataTable":
        """Read each photo's id, path and metadata. Of a date and time, only the day is kept."""
        ids, folders = array("q"), _ColumnBuilder()
        builders: dict[str, _ColumnBuilder] = defaultdict(_ColumnBuilder)
        for row, (pk, path, metadata) in enumerate(photos):
            ids.append(pk)
            folders.add(row, path.rpartition("/")[0])
            for name, value in metadata.items():
                is_moment = name == DATE and value[:4].isdecimal()
                builders[name].add(row, value[:DAY] if is_moment else value)
        columns = {name: builders[name].column(len(ids)) for name in sorted(builders, key=caseless)}
        return cls(np.array(ids, np.int64), folders.column(len(ids)), columns)

    def in_folder(self, folder: str, photo_ids: np.ndarray) -> np.ndarray:
        """Say for each of these photos whether it is in the folder, or in one below it."""
        start = caseless(folder).strip("/") + "/"
        passing = self.folders.passing(lambda value: f"{value}/".startswith(start))
        return values_at(passing, places_in(self.photo_ids, photo_ids), False)

    def having(self, name: str, wanted: str, photo_ids: np.ndarray) -> np.ndarray:
        """Say for each of these photos whether it has this value, or one within "low..high"."""
        if name not in self.columns:
            return np.zeros(len(photo_ids), bool)
        wanted = caseless(wanted)
        low, is_range, high = (part.strip() for part in wanted.partition(RANGE))

        if name == DATE and not is_range:  # a year or a month is a range of days
            is_range, high = RANGE, low
        is_between = _is_in_period if name == DATE else _is_between

        def test(value: str) -> bool:
            return value == wanted or (bool(is_range) and is_between(value, low, high))

        passing = self.columns[name].passing(test)
        return values_at(passing, places_in(self.photo_ids, photo_ids), False)


def metadata_table(dataset: Dataset) -> MetadataTable:
    last_import = dataset.imports.filter(stage=Stage.DONE).values_list("key", flat=True).last()
    return _read_table(dataset.pk, last_import)


@lru_cache(maxsize=8)
def _read_table(dataset_id: int, last_import: UUID | None) -> MetadataTable:
    """Only an import changes paths or metadata, so the database is asked once after each."""
    photos = Photo.objects.filter(dataset=dataset_id).order_by("pk")
    return MetadataTable.of(photos.values_list("pk", "path", "metadata").iterator(10_000))


def _is_in_period(date: str, low: str, high: str) -> bool:
    """A date counts as far as `high` goes, so "..2024" holds all of 2024."""
    return low <= date and date[: len(high)] <= high


def _is_between(value: str, low: str, high: str) -> bool:
    try:
        return float(low or "-inf") <= float(value) <= float(high or "inf")
    except ValueError:
        return False


class _ColumnBuilder:
    def __init__(self) -> None:
        self._numbers, self._rows, self._codes = {"": 0}, array("i"), array("i")

    def add(self, row: int, value: str) -> None:
        self._rows.append(row)
        self._codes.append(self._numbers.setdefault(value, len(self._numbers)))

    def column(self, length: int) -> MetadataColumn:
        codes = np.zeros(length, np.int32)
        codes[np.array(self._rows, np.intp)] = self._codes
        return MetadataColumn(list(self._numbers), codes)
