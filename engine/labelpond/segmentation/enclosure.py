"""How far each voxel is surrounded by something. Unlike filling holes, this tolerates gaps."""

from itertools import product

import numpy as np
from numba import njit


def enclosure(walls: np.ndarray) -> np.ndarray:
    """Return the share of 26 straight lines from each voxel that meet a wall, as float32.

    `walls` is a 3-D mask, or each voxel's opacity from 0 to 1; a line counts as much as the most
    opaque voxel on it, its first included. A single slice has the 8 lines within its plane.
    """
    opacity = np.ascontiguousarray(walls, np.float32)
    steps = [(-1, 0, 1) if size > 1 else (0,) for size in walls.shape]
    directions = [direction for direction in product(*steps) if any(direction)]
    total, met = np.zeros_like(opacity), np.empty_like(opacity)
    for direction in directions:
        _running_maximum(opacity, *direction, met)
        total += met
    return total / max(len(directions), 1)


@njit(cache=True, nogil=True)
def _running_maximum(opacity: np.ndarray, dx: int, dy: int, dz: int, met: np.ndarray) -> None:
    """Fill `met` with the running maximum in one direction, starting from the far end."""
    width, height, depth = opacity.shape
    for i in range(width):
        x = width - 1 - i if dx > 0 else i
        for j in range(height):
            y = height - 1 - j if dy > 0 else j
            for k in range(depth):
                z = depth - 1 - k if dz > 0 else k
                met[x, y, z] = opacity[x, y, z]
                if 0 <= x + dx < width and 0 <= y + dy < height and 0 <= z + dz < depth:
                    met[x, y, z] = max(opacity[x, y, z], met[x + dx, y + dy, z + dz])
