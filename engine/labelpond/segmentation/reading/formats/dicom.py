"""One DICOM series as a volume. No header text leaves this module, in results or in errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pydicom
from nibabel.affines import from_matvec
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats.dicom_frames import (
    Slice,
    quietly,
    read_header,
    slices_in,
)
from labelpond.segmentation.reading.formats.geometry import LPS_TO_RAS, Geometry, checked_shape
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.volume import Volume

SAME_PLACE_MM = 0.01
EVEN_ENOUGH = 0.1  # of the distance between slices; positions are rounded to a few decimals
UPRIGHT_ENOUGH = 0.25  # pixels by which the last slice may lie beside the first
PIXEL_GROUPS = (0x0028, 0x7FE0)


@dataclass(frozen=True)
class Stack:
    slices: list[Slice]  # by position
    places: np.ndarray  # of each along the volume's third axis, in voxels
    shifts: np.ndarray  # slices by 2: the column and row of the volume where each one starts
    geometry: Geometry

    @property
    def is_even(self) -> bool:
        return bool(np.abs(self.places - np.arange(len(self.places))).max() < EVEN_ENOUGH)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if (missing := self.geometry.shape[2] - len(self.slices)) > 0:
            after = int(np.diff(self.places).argmax()) + 1
            gap = f"The series has a gap after slice {after}, with {missing} missing in all."
            notes.append(f"{gap} Missing slices are interpolated.")
        elif not self.is_even:
            notes.append("Its slices are unevenly spaced, and are resampled.")
        if self.shifts.any():
            notes.append("Its slices are tilted, and are shifted onto a rectangular grid.")
        return tuple(notes)


def geometry(source: VolumeSource) -> Geometry:
    return stack_in(source.paths, source.frames).geometry


def read(source: VolumeSource) -> list[Volume]:
    stack = stack_in(source.paths, source.frames)
    planes, decoded, frames = [], None, np.empty((0, 0, 0))
    for each in stack.slices:
        if each.path != decoded:
            decoded, frames = each.path, _frames(each.path).reshape(-1, *each.size[::-1])
        plane = frames[each.frame]
        if (each.slope, each.intercept) != (1, 0):
            plane = plane.astype(np.float32) * each.slope + each.intercept
        planes.append(plane)
    if stack.slices[0].is_inverted:
        lowest, highest = min(map(np.min, planes)), max(map(np.max, planes))
        planes = [highest - plane + lowest for plane in planes]
    if stack.shifts.any():
        planes = _untilted(planes, stack)
    return stack.geometry.volumes(np.stack(planes if stack.is_even else _evened(planes, stack)).T)


def stack_in(paths: Sequence[Path | None], frames: Sequence[int] = ()) -> Stack:
    """Stack these files' slices. `frames` picks some by their places among them all."""
    with quietly():
        slices = [each for p in filter(None, paths) for each in slices_in(p, read_header(p))]
    return stacked([slices[place] for place in frames] or slices)


def stacked(slices: Sequence[Slice]) -> Stack:
    """Order slices by position, since instance numbers are often wrong.

    The grid is always rectangular: ITK and NIfTI's qform cannot place one that is sheared.
    """
    first = slices[0]
    if any(s.size != first.size or abs(s.steps - first.steps)[:2].max() > 0.01 for s in slices):
        raise InputError("Its slices differ in size or direction.")
    ordered = sorted(slices, key=lambda each: float(each.position @ first.normal))
    moves = np.array([each.position - ordered[0].position for each in ordered])
    heights, in_plane = moves @ first.normal, first.steps[:2]
    places = _places(heights) if len(ordered) > 1 else np.zeros(1)
    through = first.normal * heights[-1] / places[-1] if len(ordered) > 1 else first.steps[2]
    shifts = moves @ np.linalg.pinv(in_plane)
    shifts = np.where(np.abs(shifts).max(axis=0) > UPRIGHT_ENOUGH, shifts, 0).round(3)
    start = np.floor(shifts.min(axis=0))
    size = first.size + np.ceil(shifts.max(axis=0)) - start
    corner = ordered[0].position + start @ in_plane
    affine = LPS_TO_RAS @ from_matvec(np.column_stack([*in_plane, through]), corner)
    shape = checked_shape((*size, round(places[-1]) + 1))
    return Stack(ordered, places, shifts - start, Geometry(shape, affine))


def _places(heights: np.ndarray) -> np.ndarray:
    distances = np.sort(np.diff(heights))
    if distances[0] < SAME_PLACE_MM:
        raise InputError("It has several images at one position, so it is not a structural scan.")
    usual = distances[(len(distances) - 1) // 2]
    last = round((heights[-1] - heights[0]) / usual)
    if last >= 2 * len(heights):
        raise InputError("Most of its slices are missing.")
    return (heights - heights[0]) / (heights[-1] - heights[0]) * last


def _untilted(planes: list[np.ndarray], stack: Stack) -> list[np.ndarray]:
    background, shape = float(min(map(np.min, planes))), stack.geometry.shape[1::-1]
    return [
        ndimage.affine_transform(
            plane.astype(np.float32), np.eye(2), -shift[::-1], shape, order=1, cval=background
        )
        for plane, shift in zip(planes, stack.shifts, strict=True)
    ]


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
        is_deep_jpeg = syntax.value == pydicom.uid.JPEGExtended12Bit  # Pillow reads only 8 bits
        if pydicom.pixels.get_decoder(syntax.value).is_available and not is_deep_jpeg:
            return file.pixel_array
        return _through_itk(file)


def _through_itk(file: pydicom.Dataset) -> np.ndarray:
    """Decode the kinds of JPEG that pydicom cannot.

    ITK would scale and invert the values, so it gets a copy with nothing but the stored pixels.
    """
    from labelpond.segmentation.reading.formats.itk import sitk

    bare = pydicom.Dataset({each.tag: each for each in file if each.tag.group in PIXEL_GROUPS})
    bare.RescaleSlope, bare.RescaleIntercept, bare.PhotometricInterpretation = 1, 0, "MONOCHROME2"
    bare.SOPClassUID = pydicom.uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage
    bare.SOPInstanceUID = pydicom.uid.generate_uid()
    bare.file_meta = pydicom.FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = file.file_meta.TransferSyntaxUID
    with TemporaryDirectory() as scratch:
        bare.save_as(path := Path(scratch, "pixels.dcm"), enforce_file_format=True)
        return sitk.GetArrayFromImage(sitk.ReadImage(str(path), imageIO="GDCMImageIO"))
