"""What every descriptor provides."""

import hashlib
from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from labelpond.annotation.descriptors.picture import Picture
from labelpond.parameters import Component


class Descriptor(Component):
    # Raise it when the vectors change, so that cached ones are not reused.
    version: ClassVar[int] = 1

    @abstractmethod
    def describe(self, picture: Picture) -> np.ndarray:
        """A finite vector whose length and type depend on the parameters alone."""

    @property
    def cell_width(self) -> int | None:
        """For a vector that lists a grid's cells one after another, the values in each cell."""
        return None

    @property
    def cache_key(self) -> str:
        digest = hashlib.sha256(self.model_dump_json().encode()).hexdigest()
        return f"{self.kind}-{self.version}-{digest[:12]}"


# For each descriptor, one row a photo.
Vectors = Mapping[Descriptor, np.ndarray]
