"""ANTs Atropos as a peer: a k-means start, five iterations and an MRF of 0.2, on one thread."""

import os
from pathlib import Path

import numpy as np

os.environ["ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS"] = "1"


def atropos(scan: Path, classes: int, out: Path) -> None:
    """Writes labels from 1 (darkest) to `classes` for the voxels above 0."""
    import ants

    image = ants.image_read(str(scan))
    if image.dimension == 4:
        image = ants.slice_image(image, 3, 0)
    brain = image.new_image_like((image.numpy() > 0).astype("float32"))
    found = ants.atropos(a=image, x=brain, i=f"kmeans[{classes}]", m="[0.2,1x1x1]", c="[5,0]")
    ants.image_write(found["segmentation"], str(out))


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    """Dice, computed alike for both tools."""
    return 2 * np.count_nonzero(a & b) / (np.count_nonzero(a) + np.count_nonzero(b))
