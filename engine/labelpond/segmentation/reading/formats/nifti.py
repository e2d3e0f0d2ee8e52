"""NIfTI-1 and NIfTI-2 files. They are recognised by content: stored files have no extension."""

import io
import logging
import math
from pathlib import Path

import numpy as np
from isal import igzip
from nibabel import Nifti1Header, Nifti1Image, Nifti2Header
from nibabel.volumeutils import apply_read_scaling

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats.geometry import Geometry, checked_shape
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.volume import Volume

BLOCK_BYTES = 1 << 18
MM_BY_UNIT_CODE = {1: 1000.0, 3: 0.001}  # metres and microns; anything else is taken as mm
# Unknown units cannot say this: many files in millimetres have them.
NO_SPACING = b"Labelpond: the spacing is not known"

# nibabel repairs harmless faults in headers, and would print each one.
REPAIRS = logging.Logger("header repairs", logging.CRITICAL + 1)


def geometry(source: VolumeSource) -> Geometry:
    with opened(source.path) as file:
        return geometry_of(_read_header(file))


def read(source: VolumeSource) -> list[Volume]:
    with opened(source.path) as file:
        header = _read_header(file)
        found = geometry_of(header)
        file.seek(header.get_data_offset() or header.single_vox_offset)
        data = read_voxels(file, found, header.get_data_dtype())
    return found.volumes(apply_read_scaling(data, *header.get_slope_inter()))


def write_volume(volume: Volume, path: Path, slope: float = 1) -> None:
    """Write gzipped NIfTI with no free text.

    Readers multiply by `slope`. Equal volumes give equal bytes.
    """
    data = _storable(volume.data)
    header = _header_for(volume, data.dtype)
    header.set_slope_inter(slope, 0)
    with path.open("wb") as raw, igzip.IGzipFile("", "wb", 2, raw, mtime=0) as file:
        file.write(header.binaryblock.ljust(header.get_data_offset(), b"\0"))
        file.write(data.astype(header.get_data_dtype(), copy=False).ravel("F").data)


def image_of(volume: Volume) -> Nifti1Image:
    """Return the image that `write_volume` would write, in memory."""
    data = _storable(volume.data)
    header = _header_for(volume, data.dtype)
    return Nifti1Image(data, header.get_best_affine(), header)


def opened(path: Path) -> io.BufferedIOBase:
    with path.open("rb") as file:
        is_compressed = file.read(2) == b"\x1f\x8b"
    return igzip.IGzipFile(path) if is_compressed else path.open("rb")


def header_in(start: bytes) -> Nifti1Header | None:
    for kind in (Nifti1Header, Nifti2Header):
        if kind.may_contain_header(start):
            header = kind(start[: kind.sizeof_hdr], check=False)
            header.check_fix(logger=REPAIRS)
            return header
    return None


def geometry_of(header: Nifti1Header) -> Geometry:
    shape = checked_shape(header.get_data_shape())
    return Geometry(shape, _affine_mm(header), header["descrip"] != NO_SPACING, header)


def read_voxels(file: io.BufferedIOBase, found: Geometry, dtype: np.dtype) -> np.ndarray:
    """Read the voxels straight into an array, so that memory is used once."""
    content = np.empty(math.prod(found.shape) * dtype.itemsize, np.uint8)
    for start in range(0, len(content), BLOCK_BYTES):
        block = content[start : start + BLOCK_BYTES]
        if file.readinto(block.data) < len(block):
            raise EOFError
    file.read(BLOCK_BYTES)  # gzip verifies its checksum on reaching the end
    return content.view(dtype)


def _read_header(file: io.BufferedIOBase) -> Nifti1Header:
    start = file.read(Nifti2Header.sizeof_hdr)
    header = header_in(start)
    if header is None or header["magic"] != header.single_magic:
        raise InputError("Not a NIfTI file." if start else "The file is empty.")
    return header


def _affine_mm(header: Nifti1Header) -> np.ndarray:
    affine = header.get_best_affine()
    affine[:3] *= MM_BY_UNIT_CODE.get(int(header["xyzt_units"]) % 8, 1.0)
    return affine


def _storable(data: np.ndarray) -> np.ndarray:
    """Convert the data to a type that NIfTI readers take.

    Many viewers cannot open 64-bit integers, and NIfTI has no booleans.
    """
    if data.dtype == bool:
        return data.view(np.uint8)
    if data.dtype == np.int64 and np.array_equal(narrow := data.astype(np.int32), data):
        return narrow
    return data


def _header_for(volume: Volume, dtype: np.dtype) -> Nifti1Header:
    if volume.header is not None and np.allclose(_affine_mm(volume.header), volume.affine):
        header = volume.header.copy()
    else:
        header = Nifti1Header()
        header.set_qform(volume.affine, "aligned")
        header.set_sform(volume.affine, "aligned")
        header.set_xyzt_units("mm" if volume.has_spacing else "unknown")
    header.set_data_shape(volume.data.shape)
    header.set_data_dtype(dtype)
    header.set_data_offset(header.single_vox_offset)
    header["cal_min"] = header["cal_max"] = 0  # a scan's display range would hide a mask
    for field in header.keys():  # noqa: SIM118
        if header[field].dtype.kind == "S" and header[field].itemsize > 4:
            header[field] = b""  # converters copy the patient's name or id into these
    header["magic"] = header.single_magic
    header["descrip"] = b"" if volume.has_spacing else NO_SPACING
    return header
