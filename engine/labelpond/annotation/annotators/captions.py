"""The vectors of "a photo of NAME", which cost a pass through SigLIP's text tower each."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from labelpond.annotation import pretrained
from labelpond.annotation.cache import MissingVectors, VectorCache
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.digests import DIGEST_BYTES
from labelpond.progress import Progress

SIGLIP = DESCRIPTORS["siglip"]


def embed_concepts(
    concepts: Sequence[str], progress: Progress, cache: VectorCache | None = None
) -> np.ndarray:
    """Unit vectors, one row a concept.

    In a cache they lie among SigLIP's photos, by hash, so that pruning it to photos drops them.
    """
    captions = [f"a photo of {_words(name)}." for name in concepts]
    if cache is not None:
        with suppress(MissingVectors):  # pruned meanwhile
            return _through(cache, captions, progress)
    return pretrained.embed_texts(captions, progress)


def _through(cache: VectorCache, captions: Sequence[str], progress: Progress) -> np.ndarray:
    hashes = {caption: _hash(caption) for caption in captions}
    missing = cache.missing([SIGLIP], hashes.values())
    new = [caption for caption in hashes if hashes[caption] in missing]
    if new:
        cache.store(SIGLIP, [hashes[each] for each in new], pretrained.embed_texts(new, progress))
    return cache.load([SIGLIP], [hashes[each] for each in captions])[SIGLIP]


def _hash(caption: str) -> str:
    """Not SHA-256, or a file that holds this text would pass for a described photo."""
    return hashlib.blake2b(caption.encode(), digest_size=DIGEST_BYTES).hexdigest()


def _words(name: str) -> str:
    """Splits snake_case, camelCase and paths such as animals/cat."""
    return re.sub(r"[_/|\-]+|(?<=[a-z])(?=[A-Z])", " ", name)
