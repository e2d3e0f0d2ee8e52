"""What every distance provides."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.parameters import Component


@dataclass(frozen=True)
class Prefilter:
    """A quick look at a tile of pairs, enough to tell which are worth measuring."""

    # float32, references by queries. In a column they rise with the distance, but for rounding.
    estimates: np.ndarray
    # For each query, the most by which rounding can put two of its estimates out of order.
    slack: np.ndarray
    # The distances of some pairs, given their references and queries.
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray]


class Distance(Component):
    @property
    def title(self) -> str:
        """Return what a neighbour gallery calls it."""
        return self.kind

    def on(self, descriptor: Descriptor) -> "Distance":
        """Return this distance for that descriptor's vectors.

        Raises InputError if it cannot read them.
        """
        return self

    def between(self, queries: np.ndarray, references: np.ndarray) -> np.ndarray:
        """Return finite float32 distances, queries by references.

        Each depends on its two rows alone.
        """
        return self.compare(self.prepare(queries), self.prepare(references))

    @abstractmethod
    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        """Do the work that needs only one vector at a time, and return a row for each."""

    @abstractmethod
    def compare(self, queries: np.ndarray, references: np.ndarray) -> np.ndarray:
        """Do as `between` does, for prepared rows. It must be symmetric."""

    def screen(self, references: np.ndarray, queries: np.ndarray) -> Prefilter:
        """Return a prefilter for prepared rows.

        Override it where an estimate is quicker than the distance.
        """
        tile = self.compare(references, queries)
        return Prefilter(tile, np.zeros(len(queries), np.float32), lambda *pairs: tile[pairs])
