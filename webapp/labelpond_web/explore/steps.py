"""Background steps. Importing a module registers its steps."""

from labelpond_web.explore import indexes, insights, maps, metadata_indexes, own_vectors, queries

__all__ = ["indexes", "insights", "maps", "metadata_indexes", "own_vectors", "queries"]
