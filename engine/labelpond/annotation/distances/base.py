"""What every distance provides."""

from abc import abstractmethod

import numpy as np

from labelpond.parameters import Component


class Distance(Component):
    @property
    def title(self) -> str:
        """What a neighbour gallery calls it."""
        return self.kind

    @abstractmethod
    def between(self, queries: np.ndarray, references: np.ndarray) -> np.ndarray:
        """Finite float32 distances, queries by references. Each depends on its two rows alone."""
