"""The grid on which the browser sees a case: its axes run to the patient's left, back and top."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from nibabel import orientations

from labelpond.segmentation.grids import resample
from labelpond.segmentation.reading import VolumeSource
from labelpond.segmentation.reading.formats import read_geometry
from labelpond.segmentation.volume import Volume

SHOWN_AXES = orientations.axcodes2ornt("LPS")
# Beyond this the browser gets every second or third voxel, and cannot edit.
MOST_VOXELS = 512 * 512 * 400


@dataclass(frozen=True)
class DisplayGrid:
    """Voxels are only reordered, never interpolated, so a mask returns to its scan exactly."""

    scan: Volume  # only its geometry is kept

    @property
    def stride(self) -> int:
        return math.ceil((self.scan.data.size / MOST_VOXELS) ** (1 / 3))

    @property
    def _turn(self) -> np.ndarray:
        return orientations.ornt_transform(self._own_axes, SHOWN_AXES)

    @property
    def _own_axes(self) -> np.ndarray:
        return orientations.io_orientation(self.scan.affine)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.show(self.scan).shape

    @property
    def to_scan(self) -> np.ndarray:
        """Return the affine from this grid's voxels to the scan's own."""
        turned = orientations.inv_ornt_aff(self._turn, self.scan.data.shape)
        return turned @ np.diag([*[self.stride] * 3, 1])

    def reordered(self, per_axis: np.ndarray) -> np.ndarray:
        """Put a value for each of the scan's own axes in the order of this grid's."""
        return per_axis[np.argsort(self._turn[:, 0])]

    def show(self, volume: Volume, *, labels: bool = False) -> np.ndarray:
        data = resample(volume, self.scan, labels=labels).data
        return orientations.apply_orientation(data, self._turn)[(slice(0, None, self.stride),) * 3]

    def restore(self, shown: np.ndarray) -> Volume:
        back = orientations.ornt_transform(SHOWN_AXES, self._own_axes)
        return replace(self.scan, data=orientations.apply_orientation(shown, back))

    def as_json(self) -> dict[str, Any]:
        affine = self.scan.affine @ self.to_scan
        return {
            "shape": self.shape,
            "spacing": np.linalg.norm(affine[:3, :3], axis=0).tolist(),
            "toWorld": affine[:3].tolist(),
            "toVoxel": np.linalg.inv(affine)[:3].tolist(),
            "isOriented": bool(self.scan.has_spacing),
            "isEditable": self.stride == 1,
        }


@lru_cache(maxsize=256)
def grid_of(scan_path: Path) -> DisplayGrid:
    found = read_geometry(VolumeSource.of(scan_path))
    blank = np.broadcast_to(np.uint8(0), found.shape[:3])
    return DisplayGrid(Volume(blank, found.affine, found.has_spacing, found.header))
