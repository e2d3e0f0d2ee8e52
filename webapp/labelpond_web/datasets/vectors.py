from django.conf import settings

from labelpond.annotation.cache import VectorCache


def vector_cache() -> VectorCache:
    """Apart from the command line's cache, because this one forgets deleted photos."""
    return VectorCache(settings.HOME / "dataset-vectors")
