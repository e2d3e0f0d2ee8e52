import hashlib

import numpy as np

from labelpond.annotation.annotators.base import Training


def training_of(vectors, tags, concepts=None, contents=None):
    """Photos with equal `contents` are copies of one file."""
    tags = np.array(tags, bool)
    contents = range(len(tags)) if contents is None else contents
    return Training(
        vectors,
        tags,
        concepts or tuple(f"c{column}" for column in range(tags.shape[1])),
        tuple(hashlib.sha256(str(content).encode()).hexdigest() for content in contents),
        seed=0,
    )
