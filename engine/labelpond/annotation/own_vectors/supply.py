"""Handing the user's vectors to a run. They are not cached: another file may replace them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from labelpond.annotation.cache import MissingVectors, VectorCache
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.descriptors.own import OWN
from labelpond.annotation.digests import to_digests, to_hashes
from labelpond.annotation.own_vectors.reading import read_vectors
from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import Problem
from labelpond.files import sha256_of


@dataclass(frozen=True)
class SuppliedVectors:
    digests: np.ndarray  # of the photos' content; of identical files, the last one's vector counts
    vectors: np.ndarray

    @cached_property
    def rows(self) -> dict[str, int]:
        return {sha256: row for row, sha256 in enumerate(to_hashes(self.digests))}

    def save(self, path: Path) -> None:
        arrays = {"digests": self.digests, "vectors": self.vectors}
        save_arrays(path, arrays)

    @classmethod
    def load(cls, path: Path) -> "SuppliedVectors":
        return cls(**load_arrays(path)[0])


class WithOwnVectors(VectorCache):
    """A cache that also answers for the `own` descriptor."""

    def __init__(self, cache: VectorCache, supplied: SuppliedVectors) -> None:
        super().__init__(cache.folder)
        self.supplied = supplied

    def missing(self, descriptors: Iterable[Descriptor], hashes: Collection[str]) -> set[str]:
        wanted = set(descriptors)
        unsupplied = set(hashes).difference(self.supplied.rows) if OWN in wanted else set()
        return unsupplied | super().missing(wanted - {OWN}, hashes)

    def load(self, descriptors: Iterable[Descriptor], hashes: Sequence[str]) -> Vectors:
        wanted = list(descriptors)
        vectors = dict(super().load([each for each in wanted if each != OWN], hashes))
        if OWN in wanted:
            if self.missing([OWN], hashes):
                raise MissingVectors("Some photos have no supplied vector.")
            vectors[OWN] = self.supplied.vectors[[self.supplied.rows[each] for each in hashes]]
        return vectors


def supply_vectors(
    path: Path, root: Path, photos: Sequence[str], cache: VectorCache
) -> tuple[VectorCache, tuple[Problem, ...]]:
    """Return the cache to pass to `annotate`, and the names in the file that match no photo."""
    matched = read_vectors(path, photos)
    files = [root / photos[row] for row in matched.rows]
    present = [file.is_file() for file in files]
    digests = to_digests(sha256_of(file) for file in files if file.is_file())
    supplied = SuppliedVectors(digests, matched.vectors[present])
    return WithOwnVectors(cache, supplied), matched.problems
