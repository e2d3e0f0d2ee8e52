"""Small pieces of morphology that respect thick slices."""

import numpy as np
from scipy import ndimage

from labelpond.segmentation.methods.tumour.workspace import Workspace

THICK_MM = 4.0  # whatever shows in a slice this thick is solid across it


def touching(mask: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the connected parts of `mask` that overlap `other`."""
    parts, count = ndimage.label(mask)
    return (np.bincount(parts[other & mask], minlength=count + 1) > 0)[parts]


def largest_part(mask: np.ndarray) -> np.ndarray:
    """Return the largest connected part of a mask, which is empty if the mask is."""
    parts, _ = ndimage.label(mask)
    return mask & (parts == np.bincount(parts[mask], minlength=1).argmax())


def cross(space: Workspace) -> np.ndarray:
    """Return a footprint of a voxel and its face neighbours, but for those in thick slices."""
    thin = (np.array(space.brain.shape) > 2) & (space.spacing_mm < THICK_MM - 0.01)
    sides = tuple(slice(None) if chosen else slice(1, 2) for chosen in thin)
    return ndimage.generate_binary_structure(3, 1)[sides]


def ball(diameter_mm: float, space: Workspace) -> np.ndarray:
    """Return a footprint of the voxels whose centres lie within a ball."""
    radius_mm = diameter_mm / 2 + 0.01
    reaches = zip(radius_mm // space.spacing_mm, space.spacing_mm, strict=True)
    x, y, z = np.ix_(*(np.arange(-reach, reach + 1) * step for reach, step in reaches))
    return x**2 + y**2 + z**2 <= radius_mm**2


def voxels_in_ball(diameter_mm: float, space: Workspace) -> float:
    """Return the size of a ball, or of as much of it as the slices can hold."""
    across = (diameter_mm / space.spacing_mm).clip(1, space.brain.shape)
    return float(np.prod(across) * np.pi / 6)
