"""Distances say how unlike two vectors are."""

from labelpond.annotation.distances.base import Distance
from labelpond.annotation.distances.minkowski import Minkowski
from labelpond.parameters import Registry

DISTANCES: Registry[Distance] = Registry(
    "distance", {"l2": Minkowski(order=2), "l1": Minkowski(order=1)}
)
