"""Axial slices with outlines, as pictures in radiological convention."""

import io
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from nibabel import orientations
from PIL import Image
from scipy import ndimage

from labelpond.segmentation.grids import resample
from labelpond.segmentation.reading import read_volume
from labelpond.segmentation.volume import Volume

SIDE = 720
RESULT_COLOUR, REFERENCE_COLOUR = (255, 159, 28), (46, 230, 200)


@dataclass(frozen=True)
class Stack:
    grey: np.ndarray  # uint8; the axes run to the patient's left, back and top
    masks: dict[tuple[int, int, int], np.ndarray]  # by outline colour
    size: tuple[int, int]  # of a picture, in pixels

    def fullest_slice(self) -> int:
        area = sum((mask.sum(axis=(0, 1)) for mask in self.masks.values()), np.zeros(1))
        return int(area.argmax()) if area.any() else self.grey.shape[2] // 2

    def picture(self, index: int) -> bytes:
        grey = Image.fromarray(self.grey[:, :, index].T).resize(
            self.size, Image.Resampling.BILINEAR
        )
        rgb = np.array(grey.convert("RGB"))
        for colour, mask in self.masks.items():
            area = np.asarray(Image.fromarray(mask[:, :, index].T).resize(self.size))
            rgb[area & ~ndimage.binary_erosion(area, iterations=2)] = colour
        content = io.BytesIO()
        Image.fromarray(rgb).save(content, "PNG", compress_level=1)
        return content.getvalue()


@lru_cache(maxsize=3)
def load_stack(scan_path: Path, result: Path | None, reference: Path | None) -> Stack:
    scan = read_volume(scan_path)
    turn = orientations.ornt_transform(
        orientations.io_orientation(scan.affine), orientations.axcodes2ornt("LPS")
    )

    def upright(volume: Volume) -> np.ndarray:
        return orientations.apply_orientation(volume.data, turn)

    masks = {
        colour: upright(resample(read_volume(path), scan, labels=True)) > 0
        for colour, path in ((REFERENCE_COLOUR, reference), (RESULT_COLOUR, result))
        if path
    }
    low, high = np.percentile(scan.data[::2, ::2], [0.1, 99.9])
    grey = np.interp(upright(scan), [low, high], [0, 255]).astype(np.uint8)
    extent = (np.array(scan.data.shape) * scan.spacing_mm)[np.argsort(turn[:, 0])][:2]
    width, height = np.ceil(extent * SIDE / extent.max()).astype(int)
    return Stack(grey, masks, (int(width), int(height)))
