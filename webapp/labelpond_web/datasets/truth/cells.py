"""How a photo's answer for a concept is packed: the two in a key, and the answer in a byte."""

from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

CONCEPT_BITS = 24
SOURCE_BITS = 3


class Source(IntEnum):
    IMPORT = 1
    ACCEPTED = 2  # a person accepted a run's proposal
    TAUGHT = 3  # a person answered for a photo that a model chose
    SAMPLED = 4  # a person answered for a photo that was drawn at random
    PERSON = 5


def cell_keys(slots: ArrayLike, concept_ids: ArrayLike) -> np.ndarray:
    return np.asarray(slots, np.int64) << CONCEPT_BITS | np.asarray(concept_ids, np.int64)


def slots_in(keys: np.ndarray) -> np.ndarray:
    return keys >> CONCEPT_BITS


def concepts_in(keys: np.ndarray) -> np.ndarray:
    return keys & (1 << CONCEPT_BITS) - 1


def packed(answers: ArrayLike, sources: ArrayLike) -> np.ndarray:
    """The answer takes the high bits, so the greater of two values has the greater answer."""
    return np.asarray(answers, np.uint8) << SOURCE_BITS | np.asarray(sources, np.uint8)


def answers_in(values: np.ndarray) -> np.ndarray:
    return values >> SOURCE_BITS


def sources_in(values: np.ndarray) -> np.ndarray:
    return values & (1 << SOURCE_BITS) - 1
