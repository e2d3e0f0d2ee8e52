"""Background steps. Importing a module registers its steps."""

from labelpond_web.explore import indexes, insights, own_vectors, queries

__all__ = ["indexes", "insights", "own_vectors", "queries"]
