"""Named arrays and a JSON header in one safetensors file: no pickle, and read by mapping.

Every header holds the `version` of its file's format. That is 1 until the format changes; its
writer then puts a higher one in the header, and its reader passes the same to `load_arrays`.
"""

import json
import mmap
from collections.abc import Container, Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from labelpond.errors import InputError

Arrays = Mapping[str, np.ndarray]


def save_arrays(path: Path, arrays: Arrays, header: Mapping[str, Any] | None = None) -> None:
    """Save named arrays and a JSON header as one safetensors file."""
    contiguous = {name: np.require(array, requirements="C") for name, array in arrays.items()}
    save_file(contiguous, path, _metadata(contiguous, header))


def save_stacked(
    path: Path,
    parts: Iterable[Arrays],
    rows: int,
    header: Mapping[str, Any],
    transposed: Container[str] = (),
    whole: Arrays | None = None,
) -> None:
    """Save the arrays that these parts make when stacked, while holding one part at a time.

    There is at least one part. All have the same arrays, which come to `rows` rows each. The
    matrices that are named in `transposed` are saved as columns by rows. The arrays in `whole` are
    saved beside them as they are.
    """
    first = {**next(parts := iter(parts)), **(whole or {})}
    lengths = {name: len(array) if name in (whole or {}) else rows for name, array in first.items()}
    layout: dict[str, Any] = {"__metadata__": _metadata(first, header)}
    starts, end = {}, 0
    for name in sorted(first, key=lambda name: -first[name].itemsize):  # keeps each one aligned
        dtype, shape = first[name].dtype, (lengths[name], *first[name].shape[1:])
        starts[name], end = end, end + dtype.itemsize * int(np.prod(shape))
        layout[name] = {
            "dtype": "BOOL" if dtype.kind == "b" else f"{dtype.kind.upper()}{8 * dtype.itemsize}",
            "shape": shape[::-1] if name in transposed else shape,
            "data_offsets": (starts[name], end),
        }
    text = json.dumps(layout).encode()
    text += b" " * (-len(text) % 8)
    rows_written = dict.fromkeys(first, 0)
    with path.open("wb") as file:
        data_start = file.write(len(text).to_bytes(8, "little") + text)
        for part in chain([first], parts):
            for name, array in part.items():
                for number, piece in enumerate(array.T if name in transposed else [array]):
                    values = np.ascontiguousarray(piece, first[name].dtype)
                    row = number * rows + rows_written[name]
                    file.seek(data_start + starts[name] + row * values[:1].nbytes)
                    file.write(values.data)
                rows_written[name] += len(array)
    if rows_written != lengths:
        raise ValueError(f"The parts do not come to {rows:,} rows.")


def load_arrays(path: Path, version: int = 1) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Return the arrays, read-only and paged in as they are used, and the header.

    A file of a later `version` is refused.
    """
    header, dtypes = _read_metadata(path)
    if header.get("version", 1) > version:
        raise InputError(f"{path.name} was saved by a newer Labelpond. Upgrade to open it.")

    # The library's own loader copies every array; a page needs one row or column of one.
    content = np.asarray(np.memmap(path, mode="r"))
    start = 8 + int(content[:8].view("<u8")[0])
    layout = json.loads(content[8:start].tobytes())
    arrays = {
        name: content[start:][slice(*layout[name]["data_offsets"])]
        .view(dtype)
        .reshape(layout[name]["shape"])
        for name, dtype in dtypes.items()
    }
    return arrays, header


def format_of(path: Path) -> str:
    """Return the name of the file's format, or an empty text if its header gives none."""
    return _read_metadata(path)[0].get("format", "")


def release_pages(array: np.ndarray) -> None:
    """Give back the memory of a file that `load_arrays` mapped. Its arrays can still be read."""
    owner: object = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if isinstance(owner, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        owner.madvise(mmap.MADV_DONTNEED)


def prefixed(part: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """Prefix the arrays' names, so that several parts can share one file."""
    return {f"{part}.{name}": array for name, array in arrays.items()}


def within(part: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """Return the arrays that `prefixed` was given for this part."""
    prefix = f"{part}."
    return {name[len(prefix) :]: arrays[name] for name in arrays if name.startswith(prefix)}


def _metadata(arrays: Arrays, header: Mapping[str, Any] | None) -> dict[str, str]:
    dtypes = {name: array.dtype.str for name, array in sorted(arrays.items())}
    header = {"version": 1, **(header or {})}
    # One key, because the order of several is arbitrary and equal content must hash equally.
    return {"labelpond": json.dumps({"header": header, "dtypes": dtypes})}


def _read_metadata(path: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the header, and each array's dtype."""
    try:
        with safe_open(path, "numpy") as file:
            saved = json.loads((file.metadata() or {})["labelpond"])
    except (SafetensorError, KeyError) as error:
        raise InputError(f"{path.name} was not saved by Labelpond, or is damaged.") from error
    return saved["header"] or {}, saved["dtypes"]
