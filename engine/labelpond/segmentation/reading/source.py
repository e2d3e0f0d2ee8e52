"""Where one scan or mask is: a file, a stack of slices or a series, or one channel of those."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

NIFTI, ANALYZE, MGH, ITK, PICTURES, DICOM = "nifti", "analyze", "mgh", "itk", "pictures", "dicom"
SUFFIXES = {
    NIFTI: r"nii(\.gz)?",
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

    @classmethod
    def of(cls, file: "Path | VolumeSource") -> "VolumeSource":
        """Stored files are NIfTI, and have no extension."""
        if isinstance(file, VolumeSource):
            return file
        return cls((file,), format_named(file.name) or NIFTI, file.name)

    @property
    def path(self) -> Path:
        """The file, or the first of several."""
        return next(filter(None, self.paths))

    def __fspath__(self) -> str:
        return str(self.path)

    def to_json(self, root: Path) -> dict[str, Any]:
        folder = folder_of(root)
        paths = [path and path.relative_to(folder).as_posix() for path in self.paths]
        return {**vars(self), "paths": paths, "notes": list(self.notes)}

    @classmethod
    def from_json(cls, data: dict[str, Any], root: Path) -> "VolumeSource":
        folder = folder_of(root)
        paths = tuple(path and folder / path for path in data["paths"])
        return cls(paths, data["format"], data["label"], data["channel"], tuple(data["notes"]))


def format_named(name: str) -> str | None:
    suffix = SUFFIX.search(name)
    return next(format for format in SUFFIXES if suffix[format]) if suffix else None


def folder_of(root: Path) -> Path:
    return root.parent if root.is_file() else root
