"""What a header says about its voxels, in every format."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from nibabel import Nifti1Header

from labelpond.errors import InputError
from labelpond.limits import limits
from labelpond.segmentation.volume import Volume

MOST_CONTRASTS = 16
LPS_TO_RAS = np.diag([-1.0, -1, 1, 1])


@dataclass(frozen=True)
class Geometry:
    shape: tuple[int, ...]  # three axes, and then the channels
    affine: np.ndarray
    has_spacing: bool = True
    header: Nifti1Header | None = None

    def __post_init__(self) -> None:
        if not np.isfinite(self.affine).all() or np.linalg.matrix_rank(self.affine[:3, :3]) < 3:
            raise InputError("Its header gives no usable voxel size or orientation.")

    def volumes(self, data: np.ndarray) -> list[Volume]:
        if data.dtype.kind not in "iuf":
            raise InputError("Its voxels are colours or complex numbers, not intensities.")
        data = data.astype(data.dtype.newbyteorder("="), copy=False)
        channels = np.moveaxis(data.reshape((*self.shape[:3], -1), order="F"), 3, 0)
        return [Volume(each, self.affine, self.has_spacing, self.header) for each in channels]


def checked_shape(shape: Sequence[int]) -> tuple[int, ...]:
    """Return the shape with four axes, having checked it against the limits."""
    shape = [int(side) for side in shape]
    if len(shape) < 2 or min(shape) < 1:
        raise InputError("It holds no image.")
    limits().check("voxels", math.prod(shape), f"It has {' by '.join(map(str, shape))} voxels")
    if (steps := math.prod(shape[3:])) > MOST_CONTRASTS:
        raise InputError(f"It holds a series of {steps:,} volumes, not a structural scan.")
    return (*(*shape, 1)[:3], steps)
