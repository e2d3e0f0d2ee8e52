"""Writing a stored mask again, as `.seg.nrrd` or as DICOM SEG."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from labelpond.errors import InputError
from labelpond.segmentation.known_schemas import numbered_label, schema_of_values
from labelpond.segmentation.reading import CaseFiles, VolumeSource, find_cases, read_volume
from labelpond.segmentation.reading.cases import read_labels
from labelpond.segmentation.reading.formats import named_errors, read_geometry, read_segments
from labelpond.segmentation.reading.overlap import check_mask_overlap, on_scans_grid
from labelpond.segmentation.reading.source import DICOM, ITK, SLICER
from labelpond.segmentation.reading.values import values_in
from labelpond.segmentation.schema import Label, LabelSchema
from labelpond.segmentation.volume import Volume
from labelpond.segmentation.writing.slicer import write_seg_nrrd

MASK_FORMATS = {"seg.nrrd": ".seg.nrrd", "dicom-seg": ".seg.dcm"}  # each with its files' suffix


def write_beside(mask_path: Path, format: str, schema: LabelSchema, scan: VolumeSource) -> None:
    """Write a run's `CASE.nii.gz` in one of the `MASK_FORMATS` too. It lies on `scan`."""
    path = mask_path.with_name(mask_path.name.removesuffix(".nii.gz") + MASK_FORMATS[format])
    path.unlink(missing_ok=True)  # an earlier run's would pass for this one's
    if mask_path.exists():
        series = scan if format == "dicom-seg" else None
        _write(read_volume(mask_path), schema, path, series, is_automatic=True)


def export_mask(
    mask_path: Path, out: Path, schema: LabelSchema | None = None, dicom: Path | None = None
) -> list[str]:
    """Write any mask as `.seg.nrrd`, or as DICOM SEG given its `dicom` folder. Returns notes."""
    mask, stated = _read_mask(mask_path)
    schema = stated or schema or schema_of_values(values_in(mask.data))
    series, notes = _series_under(mask, dicom) if dicom else (None, [])
    _write(mask, schema, out, series, is_automatic=False)  # a person may have corrected it
    return notes


def _write(
    mask: Volume, schema: LabelSchema, path: Path, series: VolumeSource | None, is_automatic: bool
) -> None:
    if series is None:
        with path.open("wb") as file:
            write_seg_nrrd(mask, schema, file)
    elif series.format != DICOM:
        raise InputError(f"{series.label} is not DICOM, so a DICOM SEG cannot refer to it.")
    else:
        # highdicom takes a second to import.
        from labelpond.segmentation.writing.dicom_seg import write_dicom_seg

        write_dicom_seg(mask, schema, series, path, is_automatic)


def _read_mask(path: Path) -> tuple[Volume, LabelSchema | None]:
    """Read a mask, with its schema if it is a `.seg.nrrd`, which has its own names and colours."""
    source = VolumeSource.of(path)
    segmented = replace(source, format=SLICER)
    if source.format != ITK or not (segments := read_segments(segmented)):
        return read_labels(source)[0], None
    labels: dict[str, Label] = {}  # by name, which two segments may share
    values = []
    for segment in segments:
        plain = numbered_label(len(labels) + 1)
        label = Label(plain.value, segment.name[:60] or plain.name, segment.colour or plain.colour)
        values.append(labels.setdefault(label.name.casefold(), label).value)
    mask, _ = read_labels(replace(segmented, labels=tuple(values)))
    return mask, LabelSchema(labels=tuple(labels.values()))


def _series_under(mask: Volume, folder: Path) -> tuple[VolumeSource, list[str]]:
    """Choose the series that has the mask's grid, or else the main scan."""
    cases = [case for case in find_cases(folder)[0] if _series_of(case)]
    if len(cases) != 1:
        raise InputError(f"Give a folder with one DICOM study. This one has {len(cases)}.")
    series = _series_of(cases[0])
    grids = [_grid(source) for source in series]
    for source, grid in zip(series, grids, strict=True):
        if on_scans_grid(mask, grid):
            return source, []
    with named_errors(series[0]):
        notes = check_mask_overlap(mask, grids[0])
    resampled = (
        f"No series has the mask's grid, so it was resampled to {series[0].label}. "
        "Check that this is the right patient."
    )
    return series[0], [resampled, *notes]


def _series_of(case: CaseFiles) -> list[VolumeSource]:
    return [scan for scan in map(VolumeSource.of, case.scans.values()) if scan.format == DICOM]


def _grid(source: VolumeSource) -> Volume:
    geometry = read_geometry(source)
    return Volume(np.broadcast_to(np.uint8(0), geometry.shape[:3]), geometry.affine)
