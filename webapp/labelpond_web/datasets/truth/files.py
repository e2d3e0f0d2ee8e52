"""The stored forms of a `PhotoTruth`: a mapped file or, for a small patch, a few bytes."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError
from labelpond_web.datasets.truth.photos import MAPS, PhotoTruth
from labelpond_web.datasets.truth.sorted_map import SortedMap
from labelpond_web.datasets.truth.vocabulary import ConceptRecord, Vocabulary

FORMAT_VERSION = 3  # the first two held a dense matrix, and a migration converts them


def save_truth(truth: PhotoTruth, path: Path) -> None:
    save_arrays(path, _arrays(truth))


def load_truth(path: Path) -> PhotoTruth:
    return _truth(load_arrays(path)[0])


def truth_to_bytes(truth: PhotoTruth) -> bytes:
    """Serialise a truth.

    Keys are written as the steps between them, which compress to almost nothing.
    """
    arrays = _arrays(truth)
    steps = {name: np.diff(arrays[name], prepend=0) for name in arrays if name.endswith(".keys")}
    return zlib.compress(save(arrays | steps))


def truth_from_bytes(content: bytes) -> PhotoTruth:
    arrays = load(zlib.decompress(content))
    return _truth(
        arrays | {name: arrays[name].cumsum() for name in arrays if name.endswith(".keys")}
    )


def _arrays(truth: PhotoTruth) -> dict[str, np.ndarray]:
    concepts = json.dumps(list(truth.vocabulary.records.items())).encode()
    arrays = {"version": np.array([FORMAT_VERSION]), "concepts": np.frombuffer(concepts, np.uint8)}
    for name in MAPS:
        if len(entries := getattr(truth, name)):
            arrays[f"{name}.keys"] = np.ascontiguousarray(entries.keys)
            arrays[f"{name}.values"] = np.ascontiguousarray(entries.values)
    return arrays


def _truth(arrays: Mapping[str, np.ndarray]) -> PhotoTruth:
    if arrays["version"][0] > FORMAT_VERSION:
        raise InputError("These labels were stored by a newer Labelpond. Upgrade to read them.")
    maps = {
        name: SortedMap(arrays[f"{name}.keys"], arrays[f"{name}.values"])
        for name in MAPS
        if f"{name}.keys" in arrays
    }
    records = json.loads(arrays["concepts"].tobytes())
    vocabulary = Vocabulary({key: fields and _record(*fields) for key, fields in records})
    return PhotoTruth(**maps, vocabulary=vocabulary)


def _record(name: str, parent: int, synonyms: list, former: list, *rest: Any) -> ConceptRecord:
    return ConceptRecord(name, parent, tuple(synonyms), tuple(former), *rest)
