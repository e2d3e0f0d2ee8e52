"""Reading an npy, npz or CSV file of vectors, and matching its rows to photos."""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labelpond.annotation.reading.cells import CellRow, read_rows
from labelpond.annotation.reading.matching import PhotoIndex
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.archives.members import check_expansion
from labelpond.errors import InputError, Problem

ARRAY_SUFFIXES = (".npy", ".npz")
# Squared distances between longer vectors would overflow float32.
LARGEST_VALUE = 1e15


@dataclass(frozen=True)
class MatchedVectors:
    rows: np.ndarray  # of the photos that have a vector, rising
    vectors: np.ndarray  # float32, one for each of `rows`
    problems: tuple[Problem, ...]  # names in the file that match no photo


@dataclass(frozen=True)
class _Table:
    names: Sequence[str]
    lines: Sequence[int]
    vectors: np.ndarray


def read_vectors(path: Path, photos: Sequence[str], name: str = "") -> MatchedVectors:
    """Read vectors, and match them with the photos.

    A file that names no photos must have a row for each, in the sorted order of their paths.
    """
    name, index = name or path.name, PhotoIndex(photos)
    try:
        is_array = name.lower().endswith(ARRAY_SUFFIXES)
        table = _read_arrays(path, photos) if is_array else _read_text(path, index)
        _check_values(table)
        return _match(table, index, name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _read_arrays(path: Path, photos: Sequence[str]) -> _Table:
    arrays = _load(path)
    matrices = [key for key, each in arrays.items() if each.ndim == 2 and each.dtype.kind in "buif"]
    lists = [key for key, each in arrays.items() if each.ndim == 1 and each.dtype.kind in "US"]
    if len(matrices) != 1:
        found = f"It has several ({', '.join(matrices)})" if matrices else "It has none"
        raise InputError(f"It must hold one array of numbers, photos by values. {found}.")
    vectors, lists = arrays[matrices[0]], ["images"] if "images" in lists else lists
    if len(lists) > 1 or (not lists and len(arrays) > 1):
        raise InputError("Put the photos' paths in an array of text named images.")
    names = [_as_text(each) for each in arrays[lists[0]].tolist()] if lists else sorted(photos)
    if len(names) != len(vectors):
        counted = "names" if lists else "photos, which it does not name"
        raise InputError(f"It has {len(vectors):,} vectors for {len(names):,} {counted}.")
    return _Table(names, range(1, len(names) + 1), vectors)


def _load(path: Path) -> dict[str, np.ndarray]:
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"vectors": loaded}
        with loaded:
            sizes = {each.filename: each.file_size for each in loaded.zip.filelist}
            largest = max(sizes, key=sizes.__getitem__, default="")
            check_expansion(sum(sizes.values()), path.stat().st_size, largest)
            return {key: np.asarray(loaded[key]) for key in loaded}
    except (OSError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        reason = getattr(error, "strerror", None) or (
            "It is damaged, or holds Python objects, which are unsafe to load. "
            "Save names as np.array(names, dtype=str)"
        )
        raise InputError(f"{reason}.") from error


def _as_text(name: str | bytes) -> str:
    return name.decode(errors="replace") if isinstance(name, bytes) else name


def _read_text(path: Path, index: PhotoIndex) -> _Table:
    """Read a table of vectors. Rows above the first that names a photo are titles and headings."""
    names: list[str] = []
    lines, vectors, column = [], [], None
    for row in read_rows(path, index.could_name_photo):
        if column is None and (column := _name_column(row, index)) is None:
            continue
        names.append(row.cell(column))
        lines.append(row.line)
        vectors.append(_numbers(row, column))
        if len(vectors[-1]) != len(vectors[0]):
            raise InputError(
                f"Line {row.line} has {len(vectors[-1]):,} values, "
                f"but line {lines[0]} has {len(vectors[0]):,}."
            )
    if not names:
        raise InputError("No row names a photo. Each needs a photo's path, and then its values.")
    return _Table(names, lines, np.array(vectors))


def _name_column(row: CellRow, index: PhotoIndex) -> int | None:
    """Find the column in which a row names a photo.

    A bare number counts only in the first cell, since headings and values are numbers too.
    """
    named = [column for column, cell in enumerate(row.cells) if index.could_name_photo(cell)]
    texts = (column for column in named if not row.cells[column].isdecimal())
    return next(texts, 0 if named[:1] == [0] else None)


def _numbers(row: CellRow, name_column: int) -> np.ndarray:
    """Return what follows the name, or if nothing does, what comes before it."""
    cells = list(row.cells)
    while not cells[-1]:
        cells.pop()
    values = cells[name_column + 1 :] or cells[:name_column]
    try:
        return np.array([value.replace(",", ".").replace("−", "-") for value in values], np.float32)
    except ValueError as error:
        value = str(error).partition(": ")[2][:40]  # NumPy's message ends with it
        raise InputError(f"Line {row.line} has a value that is not a number: {value}.") from error


def _check_values(table: _Table) -> None:
    if not table.vectors.size:
        raise InputError("It holds no values.")
    low, high = table.vectors.min(axis=1).astype(float), table.vectors.max(axis=1).astype(float)
    usable = (low > -LARGEST_VALUE) & (high < LARGEST_VALUE)
    if not usable.all():
        name = table.names[int(usable.argmin())]
        raise InputError(f"The vector of {name} has a value that is missing, infinite or huge.")


def _match(table: _Table, index: PhotoIndex, name: str) -> MatchedVectors:
    entries = [Entry(line, photo, ()) for line, photo in zip(table.lines, table.names, strict=True)]
    matched = index.match(Sheet(name, tuple(entries)))
    places = {line: place for place, line in enumerate(table.lines)}
    chosen: dict[int, int] = {}
    for row, entry in matched.entries:
        first = chosen.setdefault(row, place := places[entry.line])
        if first != place and not np.array_equal(table.vectors[first], table.vectors[place]):
            raise InputError(f"{index.photos[row]} has two different vectors.")
    rows = sorted(chosen)
    vectors = np.asarray(table.vectors[[chosen[row] for row in rows]], np.float32)
    return MatchedVectors(np.array(rows), vectors, tuple(matched.problems))
