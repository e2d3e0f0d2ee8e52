"""Cameras' RAW files, which are seen through their embedded preview."""

import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import TiffImageFile

from labelpond.errors import InputError
from labelpond.limits import limits

RAW = "RAW"  # as an image's `format`
RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mos"),
    *(".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"),
)
SIGNATURE = re.compile(rb"II(\*\0|R[OS]|U\0|\x1a\0)|MM(\0\*|OR)|FUJIFILM|\0MRM|....ftypcrx", re.S)
SMALLEST_PREVIEW = 512  # pixels on the longest side; below that, the sensor's data is developed
ORIENTATIONS = {3: 3, 5: 8, 6: 6}  # EXIF's, by LibRaw's

Image.register_mime(RAW, "image/x-dcraw")


def may_be_raw(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(SIGNATURE.match(file.read(16)))


def hides_raw(image: Image.Image) -> bool:
    """Tell whether a TIFF is a RAW file, of which Pillow would show only the first picture."""
    if not isinstance(image, TiffImageFile):
        return False
    tags, named = image.tag_v2, ExifTags.Base
    is_reduced = tags.get(named.NewSubfileType) == 1
    has_more = is_reduced or named.SubIFDs in tags or tags.get(named.Compression) == 6  # CR2
    return named.DNGVersion in tags or (named.Make in tags and has_more)


def open_raw(path: Path) -> Image.Image:
    """Open the large preview, or else the sensor's data at half size. EXIF says how to turn it."""
    import rawpy  # few collections need it

    try:
        with rawpy.RawPy() as raw:
            raw.open_file(str(path))  # which, unlike `imread`, leaves the sensor's data packed
            width, height = raw.sizes.raw_width, raw.sizes.raw_height
            limits().check("pixels", width * height, f"It has {width:,} by {height:,} pixels")
            orientation = ORIENTATIONS.get(raw.sizes.flip, 1)
            try:
                image = _preview(raw.extract_thumb().data)
            except (rawpy.LibRawError, OSError):
                image = None
            if image is None or max(image.size) < SMALLEST_PREVIEW:
                pixels = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
                image = Image.fromarray(pixels.squeeze())
    except rawpy.LibRawError as error:
        raise InputError("It is a RAW file whose full picture LibRaw cannot read.") from error
    image.getexif()[ExifTags.Base.Orientation] = orientation
    image.format = RAW
    return image


def has_raw_suffix(name: str) -> bool:
    return name.lower().endswith(RAW_SUFFIXES)


def raw_twins(photos: Sequence[str]) -> set[str]:
    """Find the RAW files beside which the same shot lies in another format."""
    raws = set(filter(has_raw_suffix, photos))
    shots = {name.lower().rpartition(".")[0] for name in photos if raws and name not in raws}
    return {name for name in raws if name.lower().rpartition(".")[0] in shots}


def _preview(data: bytes | np.ndarray) -> Image.Image:
    if isinstance(data, bytes):
        return Image.open(io.BytesIO(data), formats=["JPEG"])
    return Image.fromarray(data.squeeze())
