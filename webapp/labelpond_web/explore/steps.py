"""Background steps. Importing a module registers its steps."""

from labelpond_web.explore import indexes, insights, maps, own_vectors, queries

__all__ = ["indexes", "insights", "maps", "own_vectors", "queries"]
