"""The cache itself: a folder of packs for each descriptor."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from labelpond.annotation.cache.index import ABSENT, index_of
from labelpond.annotation.cache.packs import (
    Pack,
    compact,
    pack_names,
    read_pack,
    remove_abandoned_drafts,
    rewriting,
)
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.digests import to_digests, to_hashes
from labelpond.home import home_folder
from labelpond.threads import threaded_map


class MissingVectors(LookupError):
    """Some photos were never described, or their vectors have been dropped since."""


class VectorCache:
    """Any number of processes and machines may read, write and prune the folder at once."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home_folder() / "vectors"

    def missing(self, descriptors: Iterable[Descriptor], hashes: Collection[str]) -> set[str]:
        """Return the hashes that lack a vector for any of the descriptors."""
        digests, lacking = to_digests(hashes), np.zeros(len(hashes), bool)
        for descriptor in descriptors:
            _, packs, _ = index_of(self._folder_of(descriptor)).locate(digests)
            lacking |= packs == ABSENT
        return set(compress(hashes, lacking))

    def store(self, descriptor: Descriptor, hashes: Sequence[str], vectors: np.ndarray) -> None:
        if hashes:
            folder = self._folder_of(descriptor)
            Pack(to_digests(hashes), vectors, descriptor.backend()).write_to(folder)
            compact(folder)

    def backends(self, descriptor: Descriptor, hashes: Sequence[str]) -> list[str]:
        """Say what computed these photos' vectors, as far as the packs recorded it."""
        folder = self._folder_of(descriptor)
        names, numbers, _ = index_of(folder).locate(to_digests(hashes))
        packs = (read_pack(folder / names[n]) for n in np.unique(numbers[numbers != ABSENT]))
        return sorted({pack.backend or "an earlier release" for pack in packs if pack})

    def load(self, descriptors: Iterable[Descriptor], hashes: Sequence[str]) -> Vectors:
        """Return each descriptor's vectors, with a row for each hash, or raise `MissingVectors`."""
        wanted, load = list(descriptors), partial(self._load, to_digests(hashes))
        with threaded_map(len(wanted)) as each:
            return dict(zip(wanted, each(load, wanted), strict=True))

    def keep_only(self, hashes: set[str]) -> None:
        """Drop every other photo's vectors from the disk."""
        for folder in filter(Path.is_dir, self.folder.glob("*")):
            remove_abandoned_drafts(folder)
            with rewriting(folder):
                for name in pack_names(folder):
                    _prune(folder / name, hashes)

    def _folder_of(self, descriptor: Descriptor) -> Path:
        return self.folder / descriptor.cache_key

    def _load(self, digests: np.ndarray, descriptor: Descriptor) -> np.ndarray:
        folder = self._folder_of(descriptor)
        if (vectors := _gather(folder, digests)) is None:
            # A pack may have been replaced after it was listed. Under the lock, none is.
            with rewriting(folder):
                vectors = _gather(folder, digests)
        if vectors is None:
            raise MissingVectors(f"Some photos have no cached {descriptor.kind} vector.")
        return vectors


def _gather(folder: Path, digests: np.ndarray) -> np.ndarray | None:
    """Read a row for each digest, or return None if one is absent or its pack has just gone."""
    vectors = np.empty((0, 0), np.float32)
    if not len(digests):
        return vectors
    names, packs, rows = index_of(folder).locate(digests)
    if ABSENT in packs:
        return None
    by_pack = packs.argsort()
    for group in np.split(by_pack, np.flatnonzero(np.diff(packs[by_pack])) + 1):
        pack = read_pack(folder / names[packs[group[0]]])
        if pack is None:
            return None
        if not len(vectors):
            vectors = np.empty((len(digests), *pack.vectors.shape[1:]), pack.vectors.dtype)
        vectors[group] = pack.vectors[rows[group]]
    return vectors


def _prune(path: Path, hashes: set[str]) -> None:
    pack = read_pack(path)
    if pack is None:
        return
    kept = np.array([sha256 in hashes for sha256 in to_hashes(pack.digests)])
    if kept.all():
        return
    # The replacement comes first, so that a kept vector is on the disk at every moment.
    if kept.any():
        Pack(pack.digests[kept], pack.vectors[kept], pack.backend).write_to(path.parent)
    path.unlink(missing_ok=True)
