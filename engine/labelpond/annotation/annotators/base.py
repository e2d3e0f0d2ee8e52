"""What every annotator provides."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from labelpond.annotation.cache import VectorCache
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.suspects import Suspects
from labelpond.arrays import Arrays
from labelpond.parameters import Component
from labelpond.progress import Progress
from labelpond.settings import override


@dataclass(frozen=True)
class Training:
    """All that an annotator may learn from."""

    vectors: Vectors
    tags: np.ndarray  # bool, photos by concepts
    concepts: tuple[str, ...]
    hashes: tuple[str, ...]  # of each photo's content: breaks ties, so file order never matters
    seed: int
    cache: VectorCache | None = None  # where to keep the vectors of the concepts' names


@dataclass(frozen=True)
class Fit:
    concepts: tuple[str, ...]
    arrays: Arrays  # all that `predict` needs
    tuned: dict[str, float] = field(default_factory=dict)  # such as k and t
    validation: dict[str, float] = field(default_factory=dict)  # out-of-sample, on the training set
    details: dict[str, Any] = field(default_factory=dict)  # JSON, for the run's charts
    suspects: Suspects | None = None  # None without out-of-sample scores


class Annotator(Component):
    learns: ClassVar[bool] = True  # False if `fit` needs concepts but no training photos
    calibrated: ClassVar[bool] = False  # whether scores are probabilities

    @abstractmethod
    def needs(self) -> tuple[Descriptor, ...]:
        """The descriptors whose vectors `fit` and `predict` read."""

    @abstractmethod
    def fit(self, training: Training, progress: Progress) -> Fit: ...

    @abstractmethod
    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        """A photo's result does not depend on the others in the batch."""

    def on(self, descriptor: Descriptor) -> Self:
        """The same method with this descriptor in place of its own, if it can take another."""
        takes = "descriptor" in type(self).model_fields
        return override(self, {"descriptor": descriptor}) if takes else self

    def hub_models(self) -> set[str]:
        return {name for descriptor in self.needs() for name in descriptor.hub_models()}

    def pending_downloads(self) -> dict[str, int]:
        wanted = (descriptor.pending_downloads() for descriptor in self.needs())
        return {name: size for downloads in wanted for name, size in downloads.items()}


class PaperAnnotator(Annotator):
    """One of the methods of Stanek, Maier and Kwasnicka (ImageCLEF 2010)."""

    yes_no: bool = Field(
        False,
        description="Score only yes or no, as the paper's submissions did. It lowers AP.",
    )

    def reported(self, scores: np.ndarray, decided: np.ndarray) -> np.ndarray:
        """The scores that are output and measured."""
        return (decided if self.yes_no else scores).astype(np.float32, copy=False)
