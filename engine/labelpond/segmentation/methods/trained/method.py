"""The settings of `trained`. Fitting them to masks gives a `Model`, which segments."""

from typing import ClassVar

from pydantic import Field

from labelpond.errors import InputError
from labelpond.progress import Progress
from labelpond.segmentation.methods.base import Method, Segmentation
from labelpond.segmentation.preparation import PreparedCase

# These play no part in fitting, so a saved model can take other values.
ADJUSTABLE = ("threshold", "least_share", "surface_tolerance_mm")


class Trained(Method):
    kind: ClassVar[str] = "trained"
    learns: ClassVar[bool] = True

    folds: int = Field(5, ge=2, le=20, description="Folds of the cross-validation over patients.")
    contrasts: tuple[str, ...] | None = Field(
        None,
        min_length=1,
        description="The scans to use, such as flair,t2. By default, those that nine in ten "
        "labelled cases have.",
    )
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

    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        raise InputError("This method has to be fitted to masks first, which gives a model.")
