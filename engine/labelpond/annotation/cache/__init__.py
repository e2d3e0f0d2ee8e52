"""Vectors kept on disk by descriptor and photo content, so that none is computed twice."""

from labelpond.annotation.cache.vectors import MissingVectors, VectorCache

__all__ = ["MissingVectors", "VectorCache"]
