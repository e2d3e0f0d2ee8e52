"""Vectors that the user made elsewhere, for the `own` descriptor."""

from labelpond.annotation.own_vectors.reading import read_vectors
from labelpond.annotation.own_vectors.supply import SuppliedVectors, WithOwnVectors, supply_vectors

__all__ = ["SuppliedVectors", "WithOwnVectors", "read_vectors", "supply_vectors"]
