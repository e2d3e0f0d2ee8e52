from django.conf import settings

from labelpond.annotation.cache import VectorCache


def vector_cache() -> VectorCache:
    """Return the site's cache.

    It is apart from the command line's, because it forgets deleted photos.
    """
    return VectorCache(settings.HOME / "dataset-vectors")
