"""The frames of a DICOM file, and where they lie. No header text gets into an error."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydicom

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats.geometry import checked_shape

logging.getLogger("pydicom").disabled = True  # it quotes the values that it finds odd


@dataclass(frozen=True)
class FrameHeader:
    """Enhanced DICOM keeps a value for each frame or for all, and classic DICOM in the header."""

    header: pydicom.Dataset
    groups: tuple[pydicom.Dataset, ...]

    def get(self, sequence: str, keyword: str) -> Any:
        for group in self.groups:
            if group.get(sequence) and (value := group[sequence][0].get(keyword)) is not None:
                return value
        return self.header.get(keyword)


@dataclass(frozen=True)
class Slice:
    path: Path
    frame: int
    size: tuple[int, int]  # columns, rows
    position: np.ndarray  # LPS mm
    steps: np.ndarray  # LPS mm: to the next column, to the next row, and through the slice
    slope: float
    intercept: float
    is_inverted: bool  # its lowest value is white

    @property
    def normal(self) -> np.ndarray:
        return self.steps[2] / np.linalg.norm(self.steps[2])


@contextmanager
def quietly() -> Iterator[None]:
    """Silence pydicom's warnings, which quote header values when they are first used."""
    with warnings.catch_warnings(action="ignore"):
        yield


def read_header(path: Path) -> pydicom.Dataset:
    return pydicom.dcmread(path, stop_before_pixels=True, force=True)


def frames_in(header: pydicom.Dataset) -> list[FrameHeader]:
    if "Rows" not in header or header.get("SamplesPerPixel", 1) != 1:
        raise InputError("It holds no greyscale image.")
    if "MOSAIC" in (header.get("ImageType") or ()):
        raise InputError("It is a mosaic of a functional or diffusion scan.")
    count = int(header.get("NumberOfFrames") or 1)
    checked_shape((header.Columns, header.Rows, count))
    own = header.get("PerFrameFunctionalGroupsSequence") or [None]
    if len(own) != count:
        raise InputError("Its frames have no positions.")
    shared = (header.get("SharedFunctionalGroupsSequence") or [None])[0]
    return [FrameHeader(header, tuple(filter(None, (group, shared)))) for group in own]


def slice_of(path: Path, number: int, frame: FrameHeader) -> Slice:
    position = frame.get("PlanePositionSequence", "ImagePositionPatient")
    orientation = frame.get("PlaneOrientationSequence", "ImageOrientationPatient")
    spacing = frame.get("PixelMeasuresSequence", "PixelSpacing")
    if not (position and orientation and spacing):
        raise InputError("Its header gives no position, direction or pixel spacing.")
    across, down = np.array(orientation, float).reshape(2, 3)
    thickness = abs(float(frame.get("PixelMeasuresSequence", "SliceThickness") or 1))
    normal = across[[1, 2, 0]] * down[[2, 0, 1]] - across[[2, 0, 1]] * down[[1, 2, 0]]
    steps = np.array([across * float(spacing[1]), down * float(spacing[0]), normal * thickness])
    corner = np.array(position, float).reshape(3)
    if not (np.isfinite([*steps, corner]).all() and steps.any(axis=1).all()):
        raise InputError("Its header gives no position, direction or pixel spacing.")
    return Slice(
        path,
        number,
        (frame.header.Columns, frame.header.Rows),
        corner,
        steps,
        float(frame.get("PixelValueTransformationSequence", "RescaleSlope") or 1),
        float(frame.get("PixelValueTransformationSequence", "RescaleIntercept") or 0),
        frame.header.get("PhotometricInterpretation") == "MONOCHROME1",
    )


def slices_in(path: Path, header: pydicom.Dataset) -> list[Slice]:
    return [slice_of(path, number, frame) for number, frame in enumerate(frames_in(header))]
