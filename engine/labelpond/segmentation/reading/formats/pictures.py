"""Plain images as axial slices, with the front of the head at the top. They have no spacing."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageSequence

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats.geometry import LPS_TO_RAS, Geometry, checked_shape
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.volume import Volume

FORMATS = ("PNG", "TIFF", "BMP", "JPEG")

Image.MAX_IMAGE_PIXELS = None  # the limit on voxels replaces it


def geometry(source: VolumeSource) -> Geometry:
    """Return the stack's geometry.

    Whether colours are contrasts or only grey shows in the pixels, so a few slices are read.
    """
    width, height, depth = _size(source)
    present = list(filter(None, source.paths))
    with _open(present[0]) as image:
        coloured = image.mode in ("RGB", "RGBA")
    sample = {present[len(present) * quarter // 4] for quarter in (1, 2, 3)} if coloured else ()
    channels = max((page.shape[2] for path in sample for page in _pages(path)), default=1)
    return Geometry(checked_shape((width, height, depth, channels)), LPS_TO_RAS, False)


def read(source: VolumeSource) -> list[Volume]:
    width, height, depth = _size(source)
    blank = np.zeros((height, width, 1), np.uint8)
    pages = [page for path in source.paths for page in (_pages(path) if path else [blank])]
    if len(pages) != depth or any(page.shape[:2] != (height, width) for page in pages):
        raise InputError("Its slices differ in size.")
    data = np.stack(np.broadcast_arrays(*pages)).transpose(2, 1, 0, 3)
    return Geometry(checked_shape(data.shape), LPS_TO_RAS, False).volumes(np.asfortranarray(data))


def picture_size(path: Path) -> tuple[int, int, int]:
    """Return width, height and pages."""
    with _open(path) as image:
        return *image.size, getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def thumbnail(path: Path, side: int) -> np.ndarray | None:
    """Return a picture's shades as a square of floats, or None if it is too small to show much."""
    shades = _pages(path)[0].mean(axis=2, dtype=np.float32)
    if min(shades.shape) < side // 2:
        return None
    return np.asarray(Image.fromarray(shades).resize((side, side), Image.Resampling.BOX))


def _size(source: VolumeSource) -> tuple[int, ...]:
    width, height, pages = picture_size(source.path)
    return checked_shape((width, height, pages * len(source.paths)))[:3]


def _open(path: Path) -> ImageFile.ImageFile:
    return Image.open(path, formats=FORMATS)


def _pages(path: Path) -> list[np.ndarray]:
    """Return the file's pages, each rows by columns by channels."""
    with _open(path) as image:
        checked_shape(size := image.size)
        if image.mode in ("RGB", "RGBA") and ";16" in str(image.tile[0].args):
            return [_channels(page) for page in _deep_colour_pages(path, str(image.format))]
        pages = []
        for page in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
            if page.size != size:
                raise InputError("Its slices differ in size.")
            pages.append(_channels(_pixels(page)))
        return pages


def _pixels(image: Image.Image) -> np.ndarray:
    if image.mode == "1" or image.format == "JPEG":  # whose colours are too lossy to be contrasts
        return np.asarray(image.convert("L"))
    if image.mode == "P" and _is_grey(np.reshape(image.getpalette() or (), (-1, 3))):
        return np.asarray(image.convert("L"))
    return np.asarray(image)  # the indices of a coloured palette are labels


def _deep_colour_pages(path: Path, format: str) -> np.ndarray:
    """Read 16-bit colour pages, of which Pillow would keep only 8 bits."""
    from labelpond.segmentation.reading.formats.itk import sitk

    data = sitk.GetArrayFromImage(sitk.ReadImage(str(path), imageIO=f"{format}ImageIO"))
    return data.reshape(-1, *data.shape[-3:])


def _channels(pixels: np.ndarray) -> np.ndarray:
    """Drop transparency, and keep one channel where all are alike."""
    pixels = np.atleast_3d(pixels)
    return pixels[..., :1] if pixels.shape[2] < 3 or _is_grey(pixels[..., :3]) else pixels[..., :3]


def _is_grey(colours: np.ndarray) -> bool:
    return bool((colours == colours[..., :1]).all())
