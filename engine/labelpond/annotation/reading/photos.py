"""The one decoder, for descriptors and thumbnails alike."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from labelpond.annotation.reading.metadata import Metadata, photo_metadata
from labelpond.annotation.reading.raw import RAW, RAW_SUFFIXES, hides_raw, may_be_raw, open_raw
from labelpond.errors import InputError
from labelpond.files import sha256_of
from labelpond.limits import limits

WORKING_SIDE = 512
THUMBNAIL_SIDE = 256

# Named, because some of Pillow's other readers start outside programs.
FORMATS = ("JPEG", "PNG", "HEIF", "GIF", "BMP", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000")
SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".heic", ".heif", ".gif", ".bmp"),
    *(".ppm", ".pgm", ".tif", ".tiff", ".webp", ".avif", ".jp2", ".j2k", ".jpf", ".jpx"),
    *RAW_SUFFIXES,
)
TURNS = {  # by EXIF orientation; from 5 on, they swap width and height
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

register_heif_opener(thumbnails=False, decode_threads=1)
Image.MAX_IMAGE_PIXELS = None  # ours replaces it: Pillow's refuses a 200-megapixel phone photo


@dataclass(frozen=True)
class CheckedPhoto:
    sha256: str
    width: int  # upright, at full size
    height: int
    media_type: str  # by content, whatever the extension says
    thumbnail: bytes  # JPEG
    fingerprint: bytes  # for `duplicates.group_duplicates`
    metadata: Metadata  # its date and camera, where it has them


def decode_photo(path: Path, longest_side: int = WORKING_SIDE) -> np.ndarray:
    """Give upright RGB as uint8, height by width by 3, reduced to fit `longest_side`."""
    with opened(path) as image:
        upright, _ = _decode(image, longest_side, longest_side)
        return np.array(upright)


def check_photo(path: Path) -> CheckedPhoto:
    """Decode the whole photo, so that one that passes will not fail in a run."""
    from labelpond.annotation.duplicates import fingerprint  # numba is slow to load

    with opened(path) as image:
        # A slightly smaller thumbnail often comes straight out of the JPEG decoder.
        small, size = _decode(image, THUMBNAIL_SIDE, THUMBNAIL_SIDE * 3 // 4)
        thumbnail = io.BytesIO()
        small.save(thumbnail, "JPEG", quality=80, comment=b"")
        media_type = Image.MIME["JPEG" if image.format == "MPO" else str(image.format)]
        metadata = photo_metadata(image)
    if image.format == RAW:  # whose preview may have no EXIF of its own
        with suppress(InputError), opened(path, for_pixels=False) as header:
            metadata |= photo_metadata(header)
    return CheckedPhoto(
        sha256_of(path), *size, media_type, thumbnail.getvalue(), fingerprint(small), metadata
    )


def has_photo_suffix(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def has_photo_content(path: Path) -> bool:
    try:
        with opened(path, for_pixels=False):
            return True
    except InputError:
        return False


@contextmanager
def opened(path: Path, for_pixels: bool = True) -> Iterator[Image.Image]:
    """Open a photo by its content. Without `for_pixels`, a RAW file may show only its header."""
    try:
        with _open(path, for_pixels) as image:
            width, height = image.size
            limits().check("pixels", width * height, f"It has {width:,} by {height:,} pixels")
            yield image
    except UnidentifiedImageError as error:
        empty = path.stat().st_size == 0
        raise InputError("The file is empty." if empty else "Not a readable photo.") from error
    except MemoryError as error:
        raise InputError("It does not fit in this machine's memory.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError) as error:
        reason = getattr(error, "strerror", None) or "The photo is damaged or cut short"
        raise InputError(f"{reason}.") from error


def _open(path: Path, for_pixels: bool) -> Image.Image:
    try:
        image = Image.open(path, formats=FORMATS)
    except UnidentifiedImageError:
        if may_be_raw(path):
            with suppress(InputError):
                return open_raw(path)
        raise
    if for_pixels and hides_raw(image):
        image.close()
        return open_raw(path)
    return image


def _decode(image: Image.Image, most: int, least: int) -> tuple[Image.Image, tuple[int, int]]:
    """Reduce a photo to a longest side of `least` to `most`, and give its full size too."""
    size = image.size
    image.draft(None, _fitted(size, least))
    image.load()
    orientation = _orientation(image)  # after loading, which already turns a TIFF
    image = _as_rgb(image)
    if orientation in TURNS:
        image = image.transpose(TURNS[orientation])
        size = size[::-1] if orientation >= 5 else size
    if max(image.size) > most:
        image = image.resize(_fitted(size, most), Image.Resampling.HAMMING, reducing_gap=3)
    return image, size


def _fitted(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    scale = min(1, longest_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, TypeError):  # broken metadata does not spoil the pixels
        return 1


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = _as_eight_bits(image)
    if image.has_transparency_data:
        overlay = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(overlay, mask=overlay)
    return image if image.mode == "RGB" else image.convert("RGB")


def _as_eight_bits(image: Image.Image) -> Image.Image:
    """Scale deep greys to eight bits, where Pillow's own conversion would clip them at 255."""
    values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
    black = min(0, values.min())
    white = max(1 if image.mode == "F" else 65535, values.max())
    return Image.fromarray(np.rint((values - black) * (255 / (white - black))).astype(np.uint8))
