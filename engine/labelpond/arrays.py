"""Named arrays and a JSON header in one safetensors file: no pickle, and read by mapping."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from labelpond.errors import InputError

Arrays = Mapping[str, np.ndarray]


def save_arrays(path: Path, arrays: Arrays, header: Mapping[str, Any] | None = None) -> None:
    contiguous = {name: np.require(array, requirements="C") for name, array in arrays.items()}
    dtypes = {name: array.dtype.str for name, array in sorted(contiguous.items())}
    # One key, because the order of several is arbitrary and equal content must hash equally.
    save_file(contiguous, path, {"labelpond": json.dumps({"header": header, "dtypes": dtypes})})


def load_arrays(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays, read-only and paged in as they are used, and the header."""
    try:
        with safe_open(path, "numpy") as file:
            saved = json.loads((file.metadata() or {})["labelpond"])
    except (SafetensorError, KeyError) as error:
        raise InputError(f"{path.name} was not saved by Labelpond, or is damaged.") from error

    # The library's own loader copies every array; a page needs one row or column of one.
    content = np.asarray(np.memmap(path, mode="r"))
    start = 8 + int(content[:8].view("<u8")[0])
    layout = json.loads(content[8:start].tobytes())
    arrays = {
        name: content[start:][slice(*layout[name]["data_offsets"])]
        .view(dtype)
        .reshape(layout[name]["shape"])
        for name, dtype in saved["dtypes"].items()
    }
    return arrays, saved["header"] or {}


def prefixed(part: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """Names under which several parts' arrays can share one file."""
    return {f"{part}.{name}": array for name, array in arrays.items()}


def within(part: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """The arrays that `prefixed` was given for this part."""
    prefix = f"{part}."
    return {name[len(prefix) :]: arrays[name] for name in arrays if name.startswith(prefix)}
