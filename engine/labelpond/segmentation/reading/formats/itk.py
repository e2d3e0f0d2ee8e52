"""NRRD and MetaImage, through SimpleITK."""

import re
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats.geometry import LPS_TO_RAS, Geometry, checked_shape
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.volume import Volume

LONGEST_HEADER = 1 << 20
NRRD_END = re.compile(rb"(\r\n|\n|\r(?!\n)){2}")
NRRD_DATA = re.compile(rb"(?:^|\r)data ?file: *([^\r\n]*)", re.IGNORECASE | re.MULTILINE)
META_DATA = re.compile(rb"ElementDataFile[^=:]*[=:][\s=:]*([^\r\n]*)")
NRRD_UNITS = re.compile(r"^(?:space )?units:(?!=)(.*)", re.MULTILINE)
MM_BY_UNIT = {"m": 1000, "cm": 10, "um": 1e-3, "µm": 1e-3, "μm": 1e-3, "micron": 1e-3, "nm": 1e-6}
MM_BY_UNIT |= {"meter": 1000, "centimeter": 10, "micrometer": 1e-3, "nanometer": 1e-6}

sitk.ProcessObject.SetGlobalWarningDisplay(False)  # its warnings quote paths


def geometry(source: VolumeSource) -> Geometry:
    return _geometry_of(_reader(source.path))


def read(source: VolumeSource) -> list[Volume]:
    reader = _reader(source.path)
    found = _geometry_of(reader)
    data = sitk.GetArrayFromImage(reader.Execute()).T
    return found.volumes(np.moveaxis(data, 0, -1) if reader.GetNumberOfComponents() > 1 else data)


def nrrd_header(path: Path) -> str:
    """Return the text before the voxels, or nothing if the file is not NRRD."""
    with path.open("rb") as file:
        start = file.read(LONGEST_HEADER)
    text = NRRD_END.split(start, maxsplit=1)[0] if start.startswith(b"NRRD") else b""
    return text.decode(errors="replace")


def data_file(header: Path) -> Path:
    """Return the file with the voxels.

    A header can name any path, so only a neighbour is accepted.
    """
    with header.open("rb") as file:
        start = file.read(LONGEST_HEADER)
    if start.startswith(b"NRRD"):
        text, *rest = NRRD_END.split(start, maxsplit=1)
        whole = bool(rest) or len(start) < LONGEST_HEADER
        names = NRRD_DATA.findall(text)
    else:
        names = META_DATA.findall(start)[:1]
        whole = bool(names) and len(start) - start.index(b"ElementDataFile") > len(names[0])
    if not whole or len(names) > 1:
        raise InputError("Not an NRRD or MetaImage file.")
    name = names[0].decode().strip().removeprefix("./") if names else "LOCAL"
    if name in ("LOCAL", "Local", "local"):
        return header
    if re.search(r"[/\\%]|^LIST|^[-~]", name):
        raise InputError("Its voxels must be in the file itself, or in one file beside it.")
    return header.with_name(name)


def _reader(path: Path) -> sitk.ImageFileReader:
    data_file(path)
    reader = sitk.ImageFileReader()
    with path.open("rb") as file:
        reader.SetImageIO("NrrdImageIO" if file.read(4) == b"NRRD" else "MetaImageIO")
    reader.SetFileName(str(path))
    reader.ReadImageInformation()
    return reader


def _geometry_of(reader: sitk.ImageFileReader) -> Geometry:
    size, axes = reader.GetSize(), min(3, reader.GetDimension())
    shape = checked_shape((*size, *[1] * (3 - axes), reader.GetNumberOfComponents()))
    steps = np.reshape(reader.GetDirection(), (len(size), -1)) * reader.GetSpacing()
    affine = np.eye(4)
    affine[:axes, :axes], affine[:axes, 3] = steps[:axes, :axes], reader.GetOrigin()[:axes]
    affine[:3] *= _unit_mm(Path(reader.GetFileName()))[:, None]
    return Geometry(shape, LPS_TO_RAS @ affine)


def _unit_mm(path: Path) -> np.ndarray:
    """Return the length of each space axis's unit, which ITK ignores."""
    units = re.findall(r'"([^" ]+)"', " ".join(NRRD_UNITS.findall(nrrd_header(path))))
    names = [unit.lower().removesuffix("s").replace("metre", "meter") for unit in units]
    return np.array([*(MM_BY_UNIT.get(name, 1) for name in names), 1, 1, 1][:3])
