"""The vectors of "a photo of NAME", which cost a pass through a text tower each."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from labelpond.annotation.cache import MissingVectors, VectorCache
from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.digests import DIGEST_BYTES
from labelpond.progress import Progress


def caption_of(name: str) -> str:
    return f"a photo of {_words(name)}."


def embed_concepts(
    concepts: Sequence[str],
    reader: Descriptor,
    progress: Progress,
    cache: VectorCache | None = None,
) -> np.ndarray:
    """Give a unit vector for each concept, in the reader's space.

    In a cache they lie among the reader's photos, by hash, so that pruning it to photos drops them.
    """
    captions = [caption_of(name) for name in concepts]
    if cache is not None:
        with suppress(MissingVectors):  # pruned meanwhile
            return _through(cache, captions, reader, progress)
    return reader.embed_texts(captions, progress)


def _through(
    cache: VectorCache, captions: Sequence[str], reader: Descriptor, progress: Progress
) -> np.ndarray:
    hashes = {caption: caption_hash(caption) for caption in captions}
    missing = cache.missing([reader], hashes.values())
    new = [caption for caption in hashes if hashes[caption] in missing]
    if new:
        cache.store(reader, [hashes[each] for each in new], reader.embed_texts(new, progress))
    return cache.load([reader], [hashes[each] for each in captions])[reader]


def caption_hash(caption: str) -> str:
    """Hash a caption, but not by SHA-256, or a file of that text would pass for a photo."""
    return hashlib.blake2b(caption.encode(), digest_size=DIGEST_BYTES).hexdigest()


def _words(name: str) -> str:
    """Split snake_case, camelCase and paths such as animals/cat into words."""
    return re.sub(r"[_/|\-]+|(?<=[a-z])(?=[A-Z])", " ", name)
