"""Voxels together with their geometry."""

from dataclasses import dataclass, field

import numpy as np
from nibabel import Nifti1Header


@dataclass(frozen=True)
class Volume:
    data: np.ndarray  # always 3-D: a single image has a last axis of length 1
    affine: np.ndarray  # voxel indices to RAS+ millimetres
    has_spacing: bool = True  # False for plain images, whose affine counts pixels
    header: Nifti1Header | None = None  # the file's own, so that masks keep its qform and sform

    @property
    def spacing_mm(self) -> np.ndarray:
        return np.linalg.norm(self.affine[:3, :3], axis=0)

    @property
    def voxel_ml(self) -> float:
        return abs(float(np.linalg.det(self.affine[:3, :3]))) / 1000


@dataclass(frozen=True)
class LoadedCase:
    """One patient's scans, each on its own grid, and the reference mask if there is one."""

    name: str
    # By contrast: "flair", "t2", "t1", "t1ce", or another name where the files do not say.
    scans: dict[str, Volume]
    mask: Volume | None = None  # whole-number labels; 0 is background
    notes: list[str] = field(default_factory=list)  # what reading changed, for the user
    brain: Volume | None = None  # the user's own brain mask
