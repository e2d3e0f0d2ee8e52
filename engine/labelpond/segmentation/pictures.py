"""A picture of one slice of a scan with its mask, for previews and contact sheets."""

from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np
from nibabel import orientations
from PIL import Image, ImageColor

from labelpond.segmentation.volume import Volume

SIDE = 336
AXIAL = 2
OPACITY = 0.45
COLOURS = ("#e64646", "#2ee6c8", "#6e8cff", "#ffc828", "#e66ee6")  # for labels that have none


def save_overlay(
    scan: Volume, labels: np.ndarray | None, file: Path | BinaryIO, colours: Mapping[int, str]
) -> None:
    """Save the slice with the most mask as a JPEG, in radiological convention.

    `labels` lie on the scan's grid. Without any, it is the middle slice.
    """
    turn = orientations.ornt_transform(
        orientations.io_orientation(scan.affine), orientations.axcodes2ornt("LPI")
    )
    grey = orientations.apply_orientation(scan.data, turn)
    sides_mm = (np.array(scan.data.shape) * scan.spacing_mm)[np.argsort(turn[:, 0])]
    # Axial, unless that would show a few sagittal or coronal slices edge on.
    across = int(sides_mm.argmin()) if sides_mm.min() < sides_mm[AXIAL] / 2 else AXIAL
    plane = [axis for axis in range(3) if axis != across]
    if labels is not None and labels.any():
        labels = orientations.apply_orientation(labels, turn)
        index = np.count_nonzero(labels, axis=tuple(plane)).argmax()
        marks = _slice(labels, across, index)
    else:
        index, marks = grey.shape[across] // 2, np.zeros(0, int)
    shades = _slice(grey, across, index)
    rgb = np.interp(shades, np.percentile(shades, [0.1, 99.9]), [0, 255])[..., None].repeat(3, -1)
    for value in np.unique(marks[marks > 0]).tolist():
        colour = ImageColor.getrgb(colours.get(value) or COLOURS[(value - 1) % len(COLOURS)])
        rgb[marks == value] += OPACITY * (np.array(colour) - rgb[marks == value])
    width, height = np.ceil(sides_mm[plane] * SIDE / sides_mm[plane].max()).astype(int).tolist()
    picture = Image.fromarray(rgb.astype(np.uint8))
    picture.resize((width, height), Image.Resampling.BILINEAR).save(file, "JPEG", quality=88)


def _slice(data: np.ndarray, axis: int, index: int | np.intp) -> np.ndarray:
    return np.moveaxis(data, axis, 0)[index].T
