"""What is kept about a photo besides its labels. Where it was taken is never kept."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from PIL import ExifTags, Image

from labelpond.annotation.reading.headings import MISSING, POSITION, words_in
from labelpond.annotation.spelling import tidied

Metadata = dict[str, str]

DATE, CAMERA = "date", "camera"
MOST_COLUMNS, LONGEST_VALUE = 50, 200
# A pair of coordinates, degrees and minutes, or a nested value that may hold either.
MAY_BE_POSITION = re.compile(r"\d\.\d{3,}\s*[NS]?[,; ]\s*-?\d+\.\d{3}|\d\s*(°|deg)\s*\d|^\[?\{")


def photo_metadata(image: Image.Image) -> Metadata:
    """Read the capture date, in ISO form and the camera's own time, and the camera from EXIF."""
    metadata = {}
    with suppress(SyntaxError, ValueError, TypeError, OSError):  # it does not spoil the pixels
        exif = image.getexif()
        make, model = (_text(exif.get(tag)) for tag in (ExifTags.Base.Make, ExifTags.Base.Model))
        repeats_make = model.lower().startswith(make.lower().partition(" ")[0])
        if camera := model if repeats_make else f"{make} {model}".strip():
            metadata[CAMERA] = camera
        taken = _text(exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal))
        metadata[DATE] = datetime.strptime(taken[:19], "%Y:%m:%d %H:%M:%S").isoformat()
    return metadata


def table_metadata(columns: Sequence[tuple[str, Sequence[str]]]) -> list[Metadata]:
    """Make each row's metadata from headings and their cells. It is empty if no column is kept."""
    kept = [(_text(heading), cells) for heading, cells in columns if _is_kept(heading, cells)]
    kept = kept[:MOST_COLUMNS]
    texts = {cell: _text(cell) for _, cells in kept for cell in set(cells) - MISSING}
    headings = [heading for heading, _ in kept]
    return [
        {name: texts[cell] for name, cell in zip(headings, row, strict=True) if texts.get(cell)}
        for row in zip(*(cells for _, cells in kept), strict=True)
    ]


def _is_kept(heading: str, cells: Sequence[str]) -> bool:
    if not heading or any(map(POSITION.fullmatch, words_in(heading))):
        return False
    return not any(map(MAY_BE_POSITION.search, set(cells)))


def _text(value: object) -> str:
    return tidied(value[:LONGEST_VALUE]) if isinstance(value, str) else ""
