"""Where one scan or mask is: a file, a stack of slices or a series, or one channel of those."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

NIFTI, ANALYZE, MGH, ITK, PICTURES, DICOM = "nifti", "analyze", "mgh", "itk", "pictures", "dicom"
# Masks whose segments have names. They are told from other NRRD and DICOM files by their headers.
SEGMENTED = SLICER, DICOM_SEG, RTSTRUCT = "slicer", "dicom_seg", "rtstruct"
SUFFIXES = {
    NIFTI: r"nii(( ?\(\d+\))?\.gz)?",  # browsers number a download as `a.nii (1).gz`
    ANALYZE: r"hdr(\.gz)?",
    MGH: r"mgz|mgh",
    ITK: r"nrrd|nhdr|mha|mhd",
    PICTURES: r"png|tiff?|bmp|jpe?g",
    DICOM: r"dcm|dicom|ima",
}
SUFFIX = re.compile(
    r"\.(" + "|".join(f"(?P<{name}>{words})" for name, words in SUFFIXES.items()) + ")$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class VolumeSource:
    # Slices in order, with None for a blank one. Not for display: a path may name the patient.
    paths: tuple[Path | None, ...] = field(repr=False)
    format: str
    label: str  # for people
    channel: int | None = None  # or step along the fourth axis; None for all
    notes: tuple[str, ...] = ()  # what was assumed in finding it
    frames: tuple[int, ...] = ()  # which of its DICOM files' frames it has, if not all
    labels: tuple[int, ...] = ()  # for each named segment; 0 leaves one out

    @classmethod
    def of(cls, file: "Path | VolumeSource") -> "VolumeSource":
        """Return a file's source. One with no extension is a stored file, and so NIfTI."""
        if isinstance(file, VolumeSource):
            return file
        return cls((file,), format_named(file.name) or NIFTI, file.name)

    @property
    def path(self) -> Path:
        """Return the file, or the first of several."""
        return next(filter(None, self.paths))

    def __fspath__(self) -> str:
        return str(self.path)

    def to_json(self, root: Path) -> dict[str, Any]:
        folder = folder_of(root)
        paths = [path and path.relative_to(folder).as_posix() for path in self.paths]
        return {**vars(self), "paths": paths}

    @classmethod
    def from_json(cls, data: dict[str, Any], root: Path) -> "VolumeSource":
        folder = folder_of(root)
        paths = tuple(path and folder / path for path in data["paths"])
        notes, frames, labels = (tuple(data.get(key, ())) for key in ("notes", "frames", "labels"))
        return cls(paths, data["format"], data["label"], data["channel"], notes, frames, labels)


def format_named(name: str) -> str | None:
    suffix = SUFFIX.search(name)
    return next(format for format in SUFFIXES if suffix[format]) if suffix else None


def bare_name(name: str) -> str:
    """Return a file's name without its suffix. A browser's `(1)` is kept, after a space."""
    suffix = SUFFIX.search(name)
    copy = re.search(r"\(\d+\)", suffix[0]) if suffix else None
    return re.sub(r" ?(\(\d+\))$", r" \1", SUFFIX.sub("", name) + (copy[0] if copy else ""))


def folder_of(root: Path) -> Path:
    return root.parent if root.is_file() else root
