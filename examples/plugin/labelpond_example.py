"""One small plug-in of each kind. `pyproject.toml` gives them their names."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from labelpond import Annotator, Descriptor, Fit, Prediction, Segmentation, TrainableMethod
from labelpond.annotation.annotators.base import Training
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Vectors
from labelpond.annotation.descriptors.picture import Picture
from labelpond.arrays import Arrays
from labelpond.progress import Progress
from labelpond.segmentation.preparation import PreparedCase


class Brightness(Descriptor):
    """A histogram of the photo's brightness."""

    kind = "brightness"  # runs and models store it, so it never changes

    bins: int = Field(16, ge=2, le=256, description="Steps from black to white.")

    def describe(self, picture: Picture) -> np.ndarray:
        counts, _ = np.histogram(picture.rgb, self.bins, (0, 256))
        return (counts / counts.sum()).astype(np.float32)


class Centroids(Annotator):
    """Tags a photo that is nearer to a concept's mean photo than to the mean of the rest."""

    kind = "centroids"

    descriptor: Annotated[Descriptor, DESCRIPTORS] = Field(
        Brightness(), description="What turns a photo into a vector."
    )

    def needs(self) -> tuple[Descriptor, ...]:
        return (self.descriptor,)

    def fit(self, training: Training, progress: Progress) -> Fit:
        vectors, tags = training.vectors[self.descriptor].astype(np.float32), training.tags
        with_it, without = (
            chosen.T @ vectors / chosen.sum(axis=0).clip(1)[:, None] for chosen in (tags, ~tags)
        )
        intercepts = ((without**2).sum(axis=1) - (with_it**2).sum(axis=1)) / 2
        return Fit(training.concepts, {"weights": (with_it - without).T, "intercepts": intercepts})

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        scores = vectors[self.descriptor] @ fit.arrays["weights"] + fit.arrays["intercepts"]
        return Prediction(fit.concepts, scores.astype(np.float32), scores > 0)


class LearnedThreshold(TrainableMethod):
    """Marks the brain's voxels that are brighter than halfway to the training lesions."""

    kind = "learned-threshold"

    def examples(self, case: PreparedCase, labels: np.ndarray, seed: int) -> Arrays:
        return {"lesion": _relative_intensity(case)[labels != 0]}

    def fit(self, examples: Sequence[Arrays], seed: int, progress: Progress) -> Arrays:
        lesions = np.concatenate([each["lesion"] for each in examples])
        return {"threshold": np.array([(1 + np.median(lesions)) / 2])}

    def apply(self, fitted: Arrays, case: PreparedCase, seed: int) -> Segmentation:
        return Segmentation((_relative_intensity(case) > fitted["threshold"]).astype(np.uint8))


def _relative_intensity(case: PreparedCase) -> np.ndarray:
    """Return the main scan over its median in the brain, and 0 outside the brain."""
    contrast, scan = next(iter(case.scans.items()))
    brain = case.brain_on(contrast)
    return scan.data * brain / np.median(scan.data[brain])
