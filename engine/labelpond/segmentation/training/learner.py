"""What a method that learns provides, and what its model does."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Protocol

import numpy as np
from pydantic import Field

from labelpond.errors import InputError
from labelpond.progress import Progress
from labelpond.segmentation.methods.base import Method, Segmentation, Segmenter
from labelpond.segmentation.preparation import PreparedCase


class FittedModel(Segmenter, Protocol):
    @property
    def method(self) -> Method: ...

    def with_method(self, method: Method) -> "FittedModel":
        """Return the model with other settings, of those that play no part in fitting."""

    def save(self, path: Path) -> None: ...


class Learner(Method):
    """A learner works through files, so that each case and each fold can go to another worker."""

    learns: ClassVar[bool] = True

    folds: int = Field(5, ge=2, le=20, description="Folds of the cross-validation over patients.")
    contrasts: tuple[str, ...] | None = Field(
        None,
        min_length=1,
        description="The scans to use, such as flair,t2. By default, those that nine in ten "
        "labelled cases have.",
    )

    @abstractmethod
    def save_examples(self, case: PreparedCase, labels: np.ndarray, seed: int, path: Path) -> None:
        """Save what fitting needs of one case, with its mask's labels as the array `values`.

        The case has only the chosen contrasts, and `labels` lie on the grid of the first.
        """

    @abstractmethod
    def fit_model(
        self,
        examples: Sequence[Path],
        contrasts: tuple[str, ...],
        labels: tuple[int, ...],
        seed: int,
        progress: Progress,
    ) -> FittedModel:
        """Learn from saved examples. `labels` are those of all folds, without the background."""

    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        raise InputError("This method has to be fitted to masks first, which gives a model.")
