"""What every annotator provides."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.prediction import Prediction
from labelpond.arrays import Arrays
from labelpond.parameters import Component
from labelpond.progress import Progress


@dataclass(frozen=True)
class Training:
    """All that an annotator may learn from."""

    vectors: Vectors
    tags: np.ndarray  # bool, photos by concepts
    concepts: tuple[str, ...]
    hashes: tuple[str, ...]  # of each photo's content: breaks ties, so file order never matters
    seed: int


@dataclass(frozen=True)
class Fit:
    concepts: tuple[str, ...]
    arrays: Arrays  # all that `predict` needs
    tuned: dict[str, float] = field(default_factory=dict)  # such as k and t
    validation: dict[str, float] = field(default_factory=dict)  # out-of-sample, on the training set
    details: dict[str, Any] = field(default_factory=dict)  # JSON, for the run's charts


class Annotator(Component):
    @abstractmethod
    def needs(self) -> tuple[Descriptor, ...]:
        """The descriptors whose vectors `fit` and `predict` read."""

    @abstractmethod
    def fit(self, training: Training, progress: Progress) -> Fit: ...

    @abstractmethod
    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        """A photo's result does not depend on the others in the batch."""
