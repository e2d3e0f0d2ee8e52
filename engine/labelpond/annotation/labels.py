"""The ground truth of a set of photos."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np


class Split(IntEnum):
    UNLABELLED = 0
    TRAIN = 1
    TEST = 2


@dataclass(frozen=True)
class Labels:
    """One row a photo. A row of False in the train or test split is "labelled with nothing"."""

    concepts: tuple[str, ...]
    tags: np.ndarray  # bool, photos by concepts
    split: np.ndarray  # uint8, a `Split` a photo

    def rows(self, split: Split) -> np.ndarray:
        return np.flatnonzero(self.split == split)

    def take(self, rows: np.ndarray) -> "Labels":
        return Labels(self.concepts, self.tags[rows], self.split[rows])

    def tags_of(self, row: int) -> list[str]:
        return [self.concepts[column] for column in np.flatnonzero(self.tags[row])]
