"""The neighbours that are shown beside a photo's scores."""

import numpy as np

from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.distances.base import Distance
from labelpond.annotation.neighbours import Neighbours, nearest
from labelpond.annotation.prediction import Gallery
from labelpond.arrays import Arrays

ILLUSTRATIONS = 12


def gallery_title(descriptor: Descriptor, distance: Distance) -> str:
    return f"{DESCRIPTORS.name_of(descriptor)}, {distance.title}"


def illustrate(title: str, queries: np.ndarray, arrays: Arrays, distance: Distance) -> Gallery:
    """Return a gallery of neighbours that cast no votes.

    They are found among a fit's `vectors`, which are in its `order`.
    """
    references = arrays["vectors"]
    found = nearest(queries, references, distance, min(ILLUSTRATIONS, len(references)))
    return as_illustration(title, found, arrays["order"])


def as_illustration(title: str, found: Neighbours, order: np.ndarray) -> Gallery:
    no_votes = np.full_like(found.distances, np.nan)
    return Gallery(title, order[found.rows], found.distances, no_votes).first(ILLUSTRATIONS)
