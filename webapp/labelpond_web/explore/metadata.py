"""The names, folders and metadata of a dataset's photos, as columns that filter quickly."""

import json
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from labelpond.annotation.reading.metadata import DATE
from labelpond.arrays import Arrays, load_arrays, prefixed, save_arrays, within
from labelpond_web.datasets.photos import caseless
from labelpond_web.explore.alignment import places_in, values_at

START, MATCH = "\0", b"\xff"  # which no name holds in UTF-8
RANGE = ".."
DAY = len("2024-05-31")


@dataclass(frozen=True, eq=False)
class MetadataColumn:
    values: list[str]  # the distinct ones; the first is "", for photos that have none
    codes: np.ndarray  # int32: each photo's place in `values`

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "MetadataColumn":
        return cls(json.loads(arrays["values"].tobytes()), arrays["codes"])

    def to_arrays(self) -> Arrays:
        values = np.frombuffer(json.dumps(self.values).encode(), np.uint8)
        return {"values": values, "codes": self.codes}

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
    names: bytes  # the caseless paths, each after a `START`
    folders: MetadataColumn
    columns: dict[str, MetadataColumn]

    @classmethod
    def of(cls, photos: Iterable[tuple[int, str, dict[str, str]]]) -> "MetadataTable":
        """Read each photo's id, path and metadata. Of a date and time, only the day is kept."""
        ids, paths, folders = array("q"), [], _ColumnBuilder()
        builders: dict[str, _ColumnBuilder] = defaultdict(_ColumnBuilder)
        for row, (pk, path, metadata) in enumerate(photos):
            ids.append(pk)
            paths.append(START + path)
            folders.add(row, path.rpartition("/")[0])
            for name, value in metadata.items():
                is_moment = name == DATE and value[:4].isdecimal()
                builders[name].add(row, value[:DAY] if is_moment else value)
        columns = {name: builders[name].column(len(ids)) for name in sorted(builders, key=caseless)}
        names = caseless("".join(paths)).encode()
        return cls(np.array(ids, np.int64), names, folders.column(len(ids)), columns)

    def save(self, path: Path) -> None:
        arrays = {"photo_ids": self.photo_ids, "names": np.frombuffer(self.names, np.uint8)}
        for number, column in enumerate([self.folders, *self.columns.values()]):
            arrays |= prefixed(str(number), column.to_arrays())
        save_arrays(path, arrays, {"columns": list(self.columns)})

    @classmethod
    def load(cls, path: Path) -> "MetadataTable":
        arrays, header = load_arrays(path)
        parts = (within(str(number), arrays) for number in range(1 + len(header["columns"])))
        folders, *others = map(MetadataColumn.from_arrays, parts)
        columns = dict(zip(header["columns"], others, strict=True))
        return cls(arrays["photo_ids"], arrays["names"].tobytes(), folders, columns)

    def named_like(self, text: str, photo_ids: np.ndarray) -> np.ndarray:
        """Say for each of these photos whether its path holds this text, in any letter case."""
        sought = caseless(text.replace(START, "")).encode()
        marked = np.frombuffer(self.names.replace(sought, MATCH), np.uint8)
        has_match = np.maximum.reduceat(marked, np.flatnonzero(marked == ord(START))) == ord(MATCH)
        return values_at(has_match, places_in(self.photo_ids, photo_ids), False)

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
