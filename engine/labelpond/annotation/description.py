"""A folder's descriptor vectors, as a NumPy file for other tools."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from labelpond.annotation.cache import VectorCache
from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.pipeline import load_vectors
from labelpond.annotation.run import describe_rows, unlabelled
from labelpond.errors import Problem, because_of
from labelpond.progress import Stages, unwatched


@dataclass(frozen=True)
class Description:
    photos: tuple[str, ...]  # the arrays' rows
    problems: tuple[Problem, ...]


def save_description(
    root: Path,
    descriptors: Mapping[str, Descriptor],
    out: Path,
    *,
    cache: VectorCache | None = None,
    stages: Stages = unwatched,
) -> Description:
    """Write `images`, the paths of the readable photos under `root`, and each named array.

    The arrays are all float32, since arithmetic on the narrower stored types would overflow.
    """
    cache, collection = cache or VectorCache(), unlabelled(root)
    out.parent.mkdir(parents=True, exist_ok=True)
    rows = np.arange(len(collection.photos))
    described, problems = describe_rows(collection, rows, list(descriptors.values()), cache, stages)
    if not described:
        raise because_of(f"There is no readable photo in {root}.", problems)
    photos, names = list(described.values()), tuple(photo.name for photo in described.values())

    def arrays() -> Iterator[tuple[str, np.ndarray]]:
        yield "images", np.array(names)
        for name, descriptor in descriptors.items():
            vectors = load_vectors(photos, [descriptor], cache)[descriptor]
            yield name, vectors.astype(np.float32, copy=False)

    _write_npz(out, arrays())
    return Description(names, tuple(problems))


def _write_npz(path: Path, arrays: Iterable[tuple[str, np.ndarray]]) -> None:
    """Write arrays as an npz file.

    Unlike `np.savez`, it holds one array at a time, and a failure spares an earlier file.
    """
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with ZipFile(draft, "w") as archive:
            for name, array in arrays:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, array, allow_pickle=False)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
