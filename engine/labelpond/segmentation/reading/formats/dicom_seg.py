"""DICOM SEG. A source's first path is the file, and any others are the series that it outlines."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pydicom
from nibabel.affines import from_matvec

from labelpond.errors import InputError
from labelpond.segmentation.grids import resample
from labelpond.segmentation.reading.formats import dicom
from labelpond.segmentation.reading.formats.dicom_frames import (
    Slice,
    frames_in,
    quietly,
    read_header,
    slices_in,
)
from labelpond.segmentation.reading.formats.geometry import LPS_TO_RAS, Geometry, checked_shape
from labelpond.segmentation.reading.formats.segmented import Segment, painted
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.volume import Volume

PARALLEL = 0.999  # the cosine between two slices' normals
WIDEST_GAP = 1.9  # times the thickness; further apart, slices have an empty one between them


def segments(path: Path) -> list[Segment]:
    with quietly():
        return [
            Segment(str(each.get("SegmentLabel") or ""), int(each.SegmentNumber))
            for each in _described(read_header(path))
        ]


def geometry(source: VolumeSource) -> Geometry:
    with quietly():
        return _series_grid(source) or _own_grid(source.path, read_header(source.path), None)[0]


def read(source: VolumeSource) -> list[Volume]:
    with quietly():
        file, series = pydicom.dcmread(source.path, force=True), _series_grid(source)
        grid, corners = _own_grid(source.path, file, series)
        mask = painted(source, grid, _voxels(file, grid, corners))
    if series:
        onto = Volume(np.broadcast_to(np.uint8(0), series.shape[:3]), series.affine)
        mask = replace(onto, data=resample(mask, onto, labels=True).data)
    return [mask]


def _described(header: pydicom.Dataset) -> list[pydicom.Dataset]:
    """List the segments, without the background that a label map describes as segment 0."""
    return [each for each in header.SegmentSequence if each.SegmentNumber]


def _series_grid(source: VolumeSource) -> Geometry | None:
    return dicom.stack_in(source.paths[1:], source.frames).geometry if source.paths[1:] else None


def _own_grid(
    path: Path, header: pydicom.Dataset, series: Geometry | None
) -> tuple[Geometry, np.ndarray]:
    """Return a grid that holds every frame, and the voxel at which each frame starts."""
    slices = slices_in(path, header)
    first = slices[0]
    if any(abs(each.steps - first.steps)[:2].max() > 0.01 for each in slices):
        raise InputError("Its slices differ in size or direction.")
    stated = frames_in(header)[0].get("PixelMeasuresSequence", "SpacingBetweenSlices")
    distance_mm = _slice_distance(slices, abs(float(stated or 0)), series)
    steps = np.array([*first.steps[:2], first.normal * distance_mm])
    moves = np.array([each.position - first.position for each in slices])
    corners = np.rint(moves @ np.linalg.inv(steps)).astype(int)
    start = corners.min(axis=0)
    shape = checked_shape(corners.max(axis=0) - start + (*first.size, 1))
    affine = LPS_TO_RAS @ from_matvec(steps.T, first.position + start @ steps)
    return Geometry(shape, affine), corners - start


def _slice_distance(slices: list[Slice], stated_mm: float, series: Geometry | None) -> float:
    """Return the distance between slices, in mm.

    Writers leave out the slices that are empty, so their positions alone do not tell it.
    """
    normal, thickness = slices[0].normal, float(np.linalg.norm(slices[0].steps[2]))
    gaps = np.diff(np.sort([each.position @ normal for each in slices]))
    gaps = gaps[gaps > dicom.SAME_PLACE_MM]
    nearest = float(gaps.min(initial=np.inf))
    usual = stated_mm or thickness
    if series:
        through = LPS_TO_RAS[:3, :3] @ series.affine[:3, 2]
        if abs(through @ normal) > PARALLEL * np.linalg.norm(through):
            usual = float(np.linalg.norm(through))
    if nearest >= WIDEST_GAP * usual:
        return usual
    return float(gaps.sum() / np.rint(gaps / nearest).sum())  # which evens out rounded positions


def _voxels(file: pydicom.Dataset, grid: Geometry, corners: np.ndarray) -> Iterator[np.ndarray]:
    pixels = file.pixel_array.reshape(-1, file.Rows, file.Columns)
    kind = file.get("SegmentationType")
    least = int(file.get("MaximumFractionalValue") or 1) / 2 if kind == "FRACTIONAL" else 1
    owners = [
        frame.get("SegmentIdentificationSequence", "ReferencedSegmentNumber")
        for frame in frames_in(file)
    ]
    if kind != "LABELMAP" and None in owners:
        raise InputError("Its frames do not say which segment they belong to.")
    for number in (each.SegmentNumber for each in _described(file)):
        inside = np.zeros(grid.shape[:3], bool, order="F")
        for plane, owner, (column, row, depth) in zip(pixels, owners, corners, strict=True):
            if kind == "LABELMAP" or owner == number:
                marked = plane == number if kind == "LABELMAP" else plane >= least
                inside[column : column + file.Columns, row : row + file.Rows, depth] |= marked.T
        yield inside
