"""DICOM RTSTRUCT. A source's first path is the file, and the others are the series it outlines."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pydicom
from nibabel.affines import apply_affine

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats import dicom
from labelpond.segmentation.reading.formats.dicom_frames import quietly, read_header
from labelpond.segmentation.reading.formats.geometry import LPS_TO_RAS, Geometry
from labelpond.segmentation.reading.formats.segmented import Segment, painted
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.volume import Volume

NEEDS_SERIES = "An RTSTRUCT needs the DICOM series that it was drawn on."
FLAT_ENOUGH = 0.5  # slices that one contour may span
EDGE_MARGIN = 1e-3  # pixels; a contour through a voxel's centre includes the voxel


def segments(path: Path) -> list[Segment]:
    with quietly():
        header = read_header(path)
        purposes = {
            each.get("ReferencedROINumber"): str(each.get("RTROIInterpretedType") or "")
            for each in header.get("RTROIObservationsSequence", ())
        }
        return [
            Segment(str(roi.get("ROIName") or ""), place, "", purposes.get(roi.ROINumber, ""))
            for place, (roi, _) in enumerate(_structures(header), start=1)
        ]


def geometry(source: VolumeSource) -> Geometry:
    if not source.paths[1:]:
        raise InputError(NEEDS_SERIES)
    return dicom.stack_in(source.paths[1:], source.frames).geometry


def read(source: VolumeSource) -> list[Volume]:
    grid = geometry(source)
    with quietly():
        structures = _structures(read_header(source.path))
        wanted = source.labels or [1] * len(structures)
        voxels = (
            _voxels(contours if label else [], grid)
            for (_, contours), label in zip(structures, wanted, strict=True)
        )
        return [painted(source, grid, voxels)]


def _structures(header: pydicom.Dataset) -> list[tuple[pydicom.Dataset, list[pydicom.Dataset]]]:
    """Return the regions that enclose something, each with its contours."""
    closed = {
        each.ReferencedROINumber: [
            contour
            for contour in each.get("ContourSequence", ())
            if str(contour.ContourGeometricType).startswith("CLOSED")
        ]
        for each in header.ROIContourSequence
    }
    regions = header.StructureSetROISequence
    return [(roi, closed[roi.ROINumber]) for roi in regions if closed.get(roi.ROINumber)]


def _voxels(contours: list[pydicom.Dataset], grid: Geometry) -> np.ndarray:
    """Fill a structure's contours. A contour inside another in the same plane is a hole."""
    to_voxels = np.linalg.inv(LPS_TO_RAS @ grid.affine)
    planes: dict[float, list[np.ndarray]] = defaultdict(list)
    for contour in contours:
        points = apply_affine(to_voxels, np.array(contour.ContourData, float).reshape(-1, 3))
        if not np.ptp(points[:, 2]) <= FLAT_ENOUGH:
            raise InputError("Its contours do not lie in the slices of their series.")
        planes[round(points[:, 2].mean(), 1)].append(points[:, :2])
    inside = np.zeros(grid.shape[:3], bool, order="F")
    for depth, polygons in planes.items():
        if not 0 <= round(depth) < grid.shape[2]:
            raise InputError("It has contours outside their series. Some slices may be missing.")
        for nudge in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            moved = [polygon + np.multiply(nudge, EDGE_MARGIN) for polygon in polygons]
            inside[..., round(depth)] |= _filled(moved, grid.shape[:2])
    return inside


def _filled(polygons: list[np.ndarray], size: tuple[int, ...]) -> np.ndarray:
    """Mark the pixels, columns by rows, whose centres are inside by the even-odd rule."""
    starts = np.concatenate(polygons)
    ends = np.concatenate([np.roll(polygon, -1, axis=0) for polygon in polygons])
    rows = np.arange(size[1])
    edge, row = np.nonzero((starts[:, 1:] <= rows) != (ends[:, 1:] <= rows))
    (x0, y0), (x1, y1) = starts[edge].T, ends[edge].T
    column = np.ceil(x0 + (row - y0) / (y1 - y0) * (x1 - x0)).clip(0, size[0]).astype(int)
    crossings = np.zeros((size[0] + 1, size[1]), np.int32)
    np.add.at(crossings, (column, row), 1)
    return crossings.cumsum(axis=0)[:-1] % 2 == 1
