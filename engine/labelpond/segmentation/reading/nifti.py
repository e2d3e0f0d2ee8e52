"""NIfTI-1 and NIfTI-2 files. They are recognised by content: stored files have no extension."""

import gzip
import io
import logging
import math
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from nibabel import Nifti1Header, Nifti2Header
from nibabel.spatialimages import HeaderDataError
from nibabel.volumeutils import apply_read_scaling

from labelpond.errors import InputError
from labelpond.limits import limits
from labelpond.segmentation.volume import Volume

BLOCK_BYTES = 1 << 18
MOST_CONTRASTS = 16
MM_BY_UNIT_CODE = {1: 1000.0, 3: 0.001}  # metres and microns; anything else is taken as mm

# nibabel repairs harmless faults in headers, and would print each one.
_REPAIRS = logging.Logger("header repairs", logging.CRITICAL + 1)


def read_volume(path: Path) -> Volume:
    """The voxels in their stored type, or as floats where the header scales them."""
    first, *others = read_volumes(path)
    if others:
        raise InputError(f"{path.name}: It holds {len(others) + 1} volumes, where one is expected.")
    return first


def read_volumes(path: Path) -> list[Volume]:
    """One volume for each step along the fourth axis."""
    with _opened(path) as file:
        header = _read_header(file)
        affine = _affine_mm(header)
        if not np.isfinite(affine).all() or np.linalg.matrix_rank(affine[:3, :3]) < 3:
            raise InputError("Its header gives no usable voxel size or orientation.")
        data = _read_voxels(file, header)
    return [Volume(data[..., step], affine, header=header) for step in range(data.shape[3])]


def write_volume(volume: Volume, path: Path) -> None:
    """Gzipped and unscaled. Equal volumes give equal bytes."""
    data = _storable(volume.data)
    header = _header_for(volume, data.dtype)
    with _compressed(path) as file:
        file.write(header.binaryblock.ljust(header.get_data_offset(), b"\0"))
        file.write(data.astype(header.get_data_dtype(), copy=False).ravel("F").data)


def copy_compressed(source: Path, target: Path) -> None:
    if _is_compressed(source):
        shutil.copyfile(source, target)
    else:
        with source.open("rb") as plain, _compressed(target) as file:
            shutil.copyfileobj(plain, file)


def _is_compressed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


@contextmanager
def _compressed(path: Path) -> Iterator[gzip.GzipFile]:
    with path.open("wb") as raw, gzip.GzipFile("", "wb", 1, raw, mtime=0) as file:
        yield file


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedIOBase]:
    try:
        with gzip.GzipFile(path) if _is_compressed(path) else path.open("rb") as file:
            yield file
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "The file is damaged or cut short"
        raise InputError(f"{path.name}: {reason}.") from error
    except (HeaderDataError, ValueError, KeyError, OverflowError) as error:
        raise InputError(f"{path.name}: Its NIfTI header is damaged.") from error


def _read_header(file: io.BufferedIOBase) -> Nifti1Header:
    start = file.read(Nifti2Header.sizeof_hdr)
    for kind in (Nifti1Header, Nifti2Header):
        if kind.may_contain_header(start):
            header = kind(start[: kind.sizeof_hdr], check=False)
            header.check_fix(logger=_REPAIRS)
            if header["magic"] == kind.single_magic:
                return header
    raise InputError("Not a NIfTI file." if start else "The file is empty.")


def _read_voxels(file: io.BufferedIOBase, header: Nifti1Header) -> np.ndarray:
    """Always 4-D."""
    shape, dtype = _checked_shape(header), header.get_data_dtype()
    if dtype.kind not in "iuf":
        raise InputError("Its voxels are colours or complex numbers, not intensities.")
    content = np.empty(math.prod(shape) * dtype.itemsize, np.uint8)
    file.seek(header.get_data_offset() or header.single_vox_offset)
    for start in range(0, len(content), BLOCK_BYTES):
        block = content[start : start + BLOCK_BYTES]
        if file.readinto(block.data) < len(block):
            raise EOFError
    file.read(BLOCK_BYTES)  # gzip verifies its checksum on reaching the end
    data = content.view(dtype).astype(dtype.newbyteorder("="), copy=False)
    return apply_read_scaling(data, *header.get_slope_inter()).reshape(shape, order="F")


def _checked_shape(header: Nifti1Header) -> tuple[int, ...]:
    shape = header.get_data_shape()
    if len(shape) < 2 or min(shape) < 1:
        raise InputError("It holds no image.")
    limits().check("voxels", math.prod(shape), f"It has {' by '.join(map(str, shape))} voxels")
    if (steps := math.prod(shape[3:])) > MOST_CONTRASTS:
        raise InputError(f"It holds a series of {steps:,} volumes, not a structural scan.")
    return (*(*shape, 1)[:3], steps)


def _affine_mm(header: Nifti1Header) -> np.ndarray:
    affine = header.get_best_affine()
    affine[:3] *= MM_BY_UNIT_CODE.get(int(header["xyzt_units"]) % 8, 1.0)
    return affine


def _storable(data: np.ndarray) -> np.ndarray:
    """Many viewers cannot open 64-bit integers, and NIfTI has no booleans."""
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
    header.set_slope_inter(1, 0)
    header.set_data_offset(header.single_vox_offset)
    # A scan's display range would hide a mask, and its free text may name the patient.
    header["cal_min"] = header["cal_max"] = 0
    header["descrip"] = header["aux_file"] = b""
    return header
