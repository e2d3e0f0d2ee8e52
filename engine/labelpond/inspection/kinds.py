"""Telling a folder of photos from a folder of scans."""

from pathlib import Path, PurePosixPath
from typing import Literal

import numpy as np

from labelpond.annotation.reading.photos import decode_photo, has_photo_suffix
from labelpond.errors import InputError
from labelpond.files import list_files
from labelpond.segmentation.reading.gathering import is_matlab, scan_format
from labelpond.segmentation.reading.names import MASK, UNNAMED, place_of, split_role
from labelpond.segmentation.reading.source import PICTURES, folder_of

Kind = Literal["photos", "scans"]

SAMPLED_FILES, SAMPLED_PICTURES = 2000, 9
PREVIEWS_PER_VOLUME = 20
SMALLEST_SLICE = 64  # which rules out handwritten digits
DARK, GREY = 40, 3  # shades


def detect_kind(root: Path) -> Kind:
    """Tell from a sample of its files whether a folder, or one file, holds photos or scans."""
    folder = folder_of(root)
    files = list_files(root) if folder == root else [root.name]
    pictures = list(filter(has_photo_suffix, files))
    others = [name for name in files if not has_photo_suffix(name)]
    step = 1 + len(others) // SAMPLED_FILES
    volumes = step * sum(bool(scan_format(folder, name)) for name in others[::step])
    if volumes and volumes * PREVIEWS_PER_VOLUME >= len(pictures):
        return "scans"
    if not pictures and any(is_matlab(folder, name) for name in others):
        return "scans"  # whose reader says what to do with them
    has_labels = any(name.lower().endswith((".csv", ".tsv", ".xlsx", ".xml")) for name in others)
    slices = [name for name in pictures if scan_format(folder, name) == PICTURES]
    return "scans" if _are_slices(folder, slices, has_labels) else "photos"


def _are_slices(folder: Path, pictures: list[str], has_labels: bool) -> bool:
    """Tell whether pictures are slices of scans.

    Grey pictures are slices if they have masks or contrasts, or are lossless on black.
    """
    sample = pictures[:: 1 + len(pictures) // SAMPLED_FILES | 1]  # odd, as masks may alternate
    roles = {name: _role(PurePosixPath(name)) for name in sample}
    scans = [name for name, role in roles.items() if role != MASK]
    are_named = sum(role != UNNAMED for role in roles.values()) > len(roles) / 20
    if not are_named and (has_labels or any(n.lower().endswith(("jpg", "jpeg")) for n in scans)):
        return False
    are_slices = []
    for name in scans[:: 1 + len(scans) // SAMPLED_PICTURES]:
        try:
            are_slices.append(_looks_like_a_slice(folder / name, are_named))
        except InputError:
            continue
    return all(are_slices) if are_slices else are_named and not scans


def _role(path: PurePosixPath) -> str:
    roles = place_of(path.parent)[1], split_role(path.stem)[1]
    return MASK if MASK in roles else roles[roles[0] == UNNAMED]


def _looks_like_a_slice(path: Path, is_named: bool) -> bool:
    pixels = decode_photo(path, 2 * SMALLEST_SLICE)
    is_grey = np.ptp(pixels, axis=2).mean() < GREY
    is_on_black = np.median(pixels[np.ix_([0, -1], [0, -1])]) < DARK
    is_tiff = path.suffix.lower() in (".tif", ".tiff")  # whose colours may be contrasts
    if is_named:
        return bool(is_grey or is_tiff or (is_on_black and path.suffix.lower() == ".png"))
    return bool((is_grey or is_tiff) and is_on_black and min(pixels.shape[:2]) >= SMALLEST_SLICE)
