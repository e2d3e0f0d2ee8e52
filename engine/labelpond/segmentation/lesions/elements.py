"""A surface as small elements with areas, between which BraTS measures its distances.

An element is the patch that marching cubes draws in a cell of 2 by 2 by 2 voxels (Nikolov et al.,
2021). It lies at the cell's centre.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, product

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

CORNERS = list(product((0, 1), repeat=3))


@dataclass(frozen=True)
class Elements:
    points_mm: np.ndarray  # elements by 3
    areas_mm2: np.ndarray
    parts: np.ndarray  # the number of the part that each one bounds

    @classmethod
    def of(cls, parts: np.ndarray, spacing_mm: np.ndarray) -> "Elements":
        """Find the surfaces of numbered parts, no two of which touch."""
        padded = np.pad(parts, 1)
        inside = (padded > 0).view(np.uint8)
        width, height, depth = np.add(parts.shape, 1)
        codes = np.zeros((width, height, depth), np.uint8)
        for bit, (x, y, z) in enumerate(CORNERS):
            codes |= inside[x : x + width, y : y + height, z : z + depth] << bit
        cells = np.argwhere((codes > 0) & (codes < 255))
        numbers = np.max([padded[tuple((cells + corner).T)] for corner in CORNERS], axis=0)
        areas = _areas(tuple(spacing_mm))[codes[tuple(cells.T)]]
        return cls(cells * spacing_mm, areas, numbers)

    def only(self, numbers: np.ndarray | int) -> "Elements":
        chosen = np.isin(self.parts, numbers)
        return Elements(self.points_mm[chosen], self.areas_mm2[chosen], self.parts[chosen])

    def distance_95_mm(self, other: "Elements") -> float:
        """Return the distance from the other surface within which 95% of this one's area lies."""
        tree = KDTree(other.points_mm, balanced_tree=False, compact_nodes=False)
        distances, _ = tree.query(self.points_mm)
        return float(np.quantile(distances, 0.95, method="inverted_cdf", weights=self.areas_mm2))


@cache
def _areas(spacing_mm: tuple[float, ...]) -> np.ndarray:
    """Return the area of the patch for each of the 256 ways to fill a cell."""
    faces_mm2 = np.prod(spacing_mm) / np.array(spacing_mm)
    return np.array([np.linalg.norm(normals * faces_mm2, axis=1).sum() for normals in _patches()])


@cache
def _patches() -> list[np.ndarray]:
    """List the triangles for each way to fill a cell, as normals as long as their areas."""
    patches = []
    for code in range(256):
        filled = (code >> np.arange(8) & 1).reshape(2, 2, 2).astype(bool)
        groups, count = ndimage.label(filled if filled.sum() <= 4 else ~filled)
        normals = [normal for group in range(count) for normal in _fan(groups == group + 1)]
        patches.append(np.reshape(normals, (-1, 3)))
    return patches


def _fan(corners: np.ndarray) -> list[np.ndarray]:
    """Cut the polygon that parts these corners from the rest into triangles about its middle."""
    cuts = [
        np.add(first, second) / 2
        for first, second in combinations(CORNERS, 2)
        if np.abs(np.subtract(first, second)).sum() == 1 and corners[first] != corners[second]
    ]
    middle = np.mean(cuts, axis=0)
    return [
        np.cross(first - middle, second - middle) / 2
        for first, second in combinations(cuts, 2)
        if np.any((first == second) & (first != 0.5))  # they lie on one face of the cell
    ]
