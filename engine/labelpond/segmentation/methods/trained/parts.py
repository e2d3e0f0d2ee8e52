"""What `glioma` makes of a lesion's inside, as features for the trees that divide it."""

from dataclasses import dataclass, replace

import numpy as np
from nibabel.affines import apply_affine

from labelpond.segmentation.enclosure import enclosure
from labelpond.segmentation.filters import LocalMean, read_at
from labelpond.segmentation.grids import with_spacing
from labelpond.segmentation.methods.glioma.parts import Parts, divide
from labelpond.segmentation.methods.trained.untrained import TUMOUR
from labelpond.segmentation.methods.trained.view import WorkingCase

PART_MAPS = 12  # saved trees know them by their order


@dataclass(frozen=True)
class PartMaps:
    maps: list[np.ndarray]  # at the main scan's resolution, in a box around the lesion
    from_grid: np.ndarray  # takes coordinates on the working grid to their voxels

    @classmethod
    def of(cls, view: WorkingCase, mask: np.ndarray, seed: int) -> "PartMaps":
        """`mask` lies on `view.searched`, and is not empty. The case must have a T1ce."""
        scans = {name: with_spacing(scan) for name, scan in view.case.scans.items()}
        parts = divide(replace(view.searched, data=mask), view.searched.data, scans, TUMOUR, seed)
        return cls(_maps(parts), np.linalg.solve(parts.tumour.affine, view.grid.affine))

    def at(self, points: np.ndarray) -> np.ndarray:
        """Return points by features. The points are coordinates on the working grid."""
        return read_at(self.maps, apply_affine(self.from_grid, points))


def _maps(parts: Parts) -> list[np.ndarray]:
    mask, spacing_mm = parts.tumour.data, parts.tumour.spacing_mm
    near, far = (LocalMean(mask, sigma_mm, spacing_mm) for sigma_mm in (1.5, 4))
    bounded = parts.uptake.clip(0, 1)
    brightness = near.of(parts.brightness)
    return [
        parts.uptake,
        near.of(bounded),
        far.of(bounded),
        parts.uptake - near.of(parts.uptake),
        near.of(parts.enhancing),
        parts.enclosure,
        enclosure(bounded * (parts.depth_mm > 2)),
        near.of(parts.core),
        far.of(parts.core),
        brightness,
        brightness - np.median(brightness[mask]),
        parts.depth_mm / parts.depth_mm.max(),
    ]
