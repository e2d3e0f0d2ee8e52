"""The settings of `trained`. Fitting them to masks gives a `TrainedModel`, which segments."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np
from pydantic import Field

from labelpond.progress import Progress
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.training.learner import FittedModel, Learner

# These play no part in fitting, so a saved model can take other values.
ADJUSTABLE = ("threshold", "least_share", "surface_tolerance_mm")


class Trained(Learner):
    kind: ClassVar[str] = "trained"

    trees: int = Field(200, ge=10, le=2000, description="Boosting rounds for the boundary.")
    samples: int = Field(
        200_000, ge=5_000, le=5_000_000, description="The most voxels to learn from, in all."
    )
    threshold: float = Field(
        0.4, ge=0.05, le=0.95, description="The probability from which a voxel is labelled."
    )
    least_share: float = Field(
        0.01, ge=0, le=1, description="Parts weaker than this share of the strongest are dropped."
    )

    # The model and its fitting import this class, so they are imported on use.

    def save_examples(self, case: PreparedCase, labels: np.ndarray, seed: int, path: Path) -> None:
        from labelpond.segmentation.methods.trained.examples import examples_of
        from labelpond.segmentation.methods.trained.view import view_of

        examples_of(view_of(case), labels, seed).save(path)

    def fit_model(
        self,
        examples: Sequence[Path],
        contrasts: tuple[str, ...],
        labels: tuple[int, ...],
        seed: int,
        progress: Progress,
    ) -> FittedModel:
        from labelpond.segmentation.methods.trained.fitting import fit_model

        return fit_model(self, examples, contrasts, labels, seed, progress)
