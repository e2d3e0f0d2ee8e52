"""One DICOM series as a volume. No header text leaves this module, in results or in errors."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from nibabel.affines import from_matvec

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats.geometry import LPS_TO_RAS, Geometry, checked_shape
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.volume import Volume

SAME_PLACE_MM = 0.01
EVEN_ENOUGH = 0.1  # of the distance between slices; positions are rounded to a few decimals

logging.getLogger("pydicom").disabled = True  # it quotes the values that it finds odd


@dataclass(frozen=True)
class Slice:
    path: Path
    frame: int
    size: tuple[int, int]  # columns, rows
    position: np.ndarray  # LPS mm
    steps: np.ndarray  # LPS mm: to the next column, to the next row, and through the slice
    slope: float
    intercept: float


@dataclass(frozen=True)
class Stack:
    slices: list[Slice]  # by position
    places: np.ndarray  # of each along the volume's third axis, in voxels
    geometry: Geometry

    @property
    def is_even(self) -> bool:
        return bool(np.abs(self.places - np.arange(len(self.places))).max() < EVEN_ENOUGH)

    @property
    def notes(self) -> tuple[str, ...]:
        if (missing := self.geometry.shape[2] - len(self.slices)) > 0:
            after = int(np.diff(self.places).argmax()) + 1
            gap = f"The series has a gap after slice {after}, with {missing} missing in all."
            return (f"{gap} Missing slices are interpolated.",)
        return () if self.is_even else ("Its slices are unevenly spaced, and are resampled.",)


def geometry(source: VolumeSource) -> Geometry:
    return _stack_in(source).geometry


def read(source: VolumeSource) -> list[Volume]:
    stack = _stack_in(source)
    planes, decoded, frames = [], None, np.empty((0, 0, 0))
    for each in stack.slices:
        if each.path != decoded:
            decoded, frames = each.path, _frames(each.path).reshape(-1, *each.size[::-1])
        plane = frames[each.frame]
        if (each.slope, each.intercept) != (1, 0):
            plane = plane.astype(np.float32) * each.slope + each.intercept
        planes.append(plane)
    return stack.geometry.volumes(np.stack(planes if stack.is_even else _evened(planes, stack)).T)


@contextmanager
def quietly() -> Iterator[None]:
    """pydicom's warnings quote header values. It raises them when a value is first used."""
    with warnings.catch_warnings(action="ignore"):
        yield


def read_header(path: Path) -> pydicom.Dataset:
    return pydicom.dcmread(path, stop_before_pixels=True, force=True)


def slices_in(path: Path, header: pydicom.Dataset) -> list[Slice]:
    if header.get("Modality") in ("SEG", "RTSTRUCT"):
        raise InputError("DICOM segmentations are not read. Export the mask as NIfTI or NRRD.")
    if "Rows" not in header or header.get("SamplesPerPixel", 1) != 1:
        raise InputError("It holds no greyscale image.")
    if "MOSAIC" in (header.get("ImageType") or ()):
        raise InputError("It is a mosaic of a functional or diffusion scan.")
    size, frames = (header.Columns, header.Rows), int(header.get("NumberOfFrames") or 1)
    checked_shape((*size, frames))
    own = header.get("PerFrameFunctionalGroupsSequence") or [None]
    if len(own) != frames:
        raise InputError("Its frames have no positions.")
    shared = (header.get("SharedFunctionalGroupsSequence") or [None])[0]
    return [_slice(path, frame, size, [own[frame], shared], header) for frame in range(frames)]


def stacked(slices: Sequence[Slice]) -> Stack:
    """Ordered by position, since instance numbers are often wrong."""
    first = slices[0]
    if any(s.size != first.size or abs(s.steps - first.steps)[:2].max() > 0.01 for s in slices):
        raise InputError("Its slices differ in size or direction.")
    normal = first.steps[2] / np.linalg.norm(first.steps[2])
    ordered = sorted(slices, key=lambda each: float(each.position @ normal))
    heights = np.array([each.position @ normal for each in ordered])
    places, through = np.zeros(1), first.steps[2]
    if len(ordered) > 1:
        places = _places(heights)
        through = (ordered[-1].position - ordered[0].position) / places[-1]  # follows a tilt
    affine = from_matvec(np.column_stack([*first.steps[:2], through]), ordered[0].position)
    shape = checked_shape((*first.size, round(places[-1]) + 1))
    return Stack(ordered, places, Geometry(shape, LPS_TO_RAS @ affine))


def _stack_in(source: VolumeSource) -> Stack:
    with quietly():
        paths = filter(None, source.paths)
        return stacked([each for path in paths for each in slices_in(path, read_header(path))])


def _slice(
    path: Path, frame: int, size: tuple[int, int], groups: list[Any], header: pydicom.Dataset
) -> Slice:
    def value(sequence: str, keyword: str) -> Any:
        """A multi-frame file keeps it for each frame or for all; others in the header itself."""
        holders = [group.get(sequence)[0] for group in groups if group and group.get(sequence)]
        return next((v for h in (*holders, header) if (v := h.get(keyword)) is not None), None)

    position = value("PlanePositionSequence", "ImagePositionPatient")
    orientation = value("PlaneOrientationSequence", "ImageOrientationPatient")
    spacing = value("PixelMeasuresSequence", "PixelSpacing")
    if not (position and orientation and spacing):
        raise InputError("Its header gives no position, direction or pixel spacing.")
    across, down = np.array(orientation, float).reshape(2, 3)
    thickness = abs(float(value("PixelMeasuresSequence", "SliceThickness") or 1))
    normal = across[[1, 2, 0]] * down[[2, 0, 1]] - across[[2, 0, 1]] * down[[1, 2, 0]]
    steps = np.array([across * float(spacing[1]), down * float(spacing[0]), normal * thickness])
    slope = float(value("PixelValueTransformationSequence", "RescaleSlope") or 1)
    intercept = float(value("PixelValueTransformationSequence", "RescaleIntercept") or 0)
    return Slice(path, frame, size, np.array(position, float), steps, slope, intercept)


def _places(heights: np.ndarray) -> np.ndarray:
    distances = np.sort(np.diff(heights))
    if distances[0] < SAME_PLACE_MM:
        raise InputError("It has several images at one position, so it is not a structural scan.")
    usual = distances[(len(distances) - 1) // 2]
    last = round((heights[-1] - heights[0]) / usual)
    if last >= 2 * len(heights):
        raise InputError("Most of its slices are missing.")
    return (heights - heights[0]) / (heights[-1] - heights[0]) * last


def _evened(planes: list[np.ndarray], stack: Stack) -> list[np.ndarray]:
    among = np.interp(range(stack.geometry.shape[2]), stack.places, range(len(planes))).round(3)
    below = np.minimum(among.astype(int), len(planes) - 2)
    shares = (among - below).astype(np.float32)
    pairs = zip(below, shares, strict=True)
    return [planes[low] * (1 - share) + planes[low + 1] * share for low, share in pairs]


def _frames(path: Path) -> np.ndarray:
    with quietly():
        file = pydicom.dcmread(path, force=True)
        syntax = file.file_meta.setdefault("TransferSyntaxUID", pydicom.uid.ImplicitVRLittleEndian)
        if pydicom.pixels.get_decoder(syntax.value).is_available:
            return file.pixel_array
        return _through_itk(path, file)


def _through_itk(path: Path, header: pydicom.Dataset) -> np.ndarray:
    """For lossless JPEG and JPEG-LS, which pydicom alone cannot decode."""
    from labelpond.segmentation.reading.formats.itk import sitk

    scaled = sitk.GetArrayFromImage(sitk.ReadImage(str(path), imageIO="GDCMImageIO"))
    first = slices_in(path, header)[0]  # whose scaling ITK has applied
    if (first.slope, first.intercept) == (1, 0):
        return scaled
    return np.rint((scaled - first.intercept) / first.slope)
