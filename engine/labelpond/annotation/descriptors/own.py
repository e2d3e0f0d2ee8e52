"""Vectors that the user made elsewhere. `own_vectors` reads and supplies them."""

import numpy as np

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.picture import Picture
from labelpond.errors import InputError


class OwnVectors(Descriptor):
    kind = "own"
    is_computed = False

    def describe(self, picture: Picture) -> np.ndarray:
        raise InputError("It has no vector among those that you supplied.")


OWN = OwnVectors()
