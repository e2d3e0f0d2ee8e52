"""Reading one case's files into clean arrays, and keeping a checked copy of them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labelpond.errors import InputError
from labelpond.segmentation.grids import resample
from labelpond.segmentation.reading.case_files import CaseFiles
from labelpond.segmentation.reading.channels import numbered_role
from labelpond.segmentation.reading.formats import (
    named_errors,
    read_channels,
    read_geometry,
    read_volume,
)
from labelpond.segmentation.reading.formats.geometry import Geometry
from labelpond.segmentation.reading.formats.nifti import write_volume
from labelpond.segmentation.reading.names import BRAIN, MASK
from labelpond.segmentation.reading.overlap import (
    check_mask_overlap,
    check_overlap,
    is_on_itks_reading,
    is_sheared,
    on_scans_grid,
)
from labelpond.segmentation.reading.source import ANALYZE, VolumeSource
from labelpond.segmentation.reading.values import as_intensities, as_labels, values_in
from labelpond.segmentation.volume import LoadedCase, Volume

LEAST_BRAIN_SHARE = 0.15  # of the tissue in view; a smaller mask is more likely a tumour's
Scans = dict[str, tuple[VolumeSource, Volume]]  # by contrast, the main one first


@dataclass(frozen=True)
class Extent:
    shape: tuple[int, ...]  # of the main scan, which is FLAIR if there is one
    spacing: tuple[float, ...] | None  # mm


@dataclass(frozen=True)
class StoredCase:
    files: CaseFiles
    shape: tuple[int, ...]
    spacing: tuple[float, ...] | None
    notes: list[str]
    mask_values: list[int]  # without 0


def measure_case(files: CaseFiles) -> Extent:
    """Return the case's shape and spacing from headers alone, checking those of all its files."""
    main, *_ = map(read_geometry, files.sources.values())
    return Extent(main.shape[:3], _spacing(main) or files.spacing)


def load_case(files: CaseFiles) -> LoadedCase:
    """Read finite float32 scans and a mask of whole numbers, each on its own grid."""
    case = _read_case(files)
    scans = {
        contrast: replace(scan, data=scan.data.astype(np.float32, copy=False))
        for contrast, scan in case.scans.items()
    }
    return replace(case, scans=scans)


def store_case(files: CaseFiles, folder: Path) -> StoredCase:
    """Write a .nii.gz for each contrast and mask, with only its voxels and geometry."""
    case = _read_case(files)
    folder.mkdir(parents=True, exist_ok=True)
    masks = {MASK: case.mask, BRAIN: case.brain}
    volumes = {**case.scans, **{role: mask for role, mask in masks.items() if mask}}
    paths = {role: folder / f"{role}.nii.gz" for role in volumes}
    for role, volume in volumes.items():
        write_volume(volume, paths[role])
    main, mask = next(iter(case.scans.values())), paths.pop(MASK, None)
    values = values_in(case.mask.data) if case.mask else []
    brain = paths.pop(BRAIN, None)
    stored = CaseFiles(files.name, paths, mask, brain=brain)
    return StoredCase(stored, main.data.shape, _spacing(main), case.notes, values)


def extent_of(scan: Volume) -> Extent:
    return Extent(scan.data.shape, _spacing(scan))


def read_labels(source: VolumeSource) -> tuple[Volume, list[str]]:
    """Read a mask as whole numbers on its own grid, with notes of what that changed."""
    mask = read_volume(source)
    with named_errors(source):
        labels, notes = as_labels(mask.data)
    return replace(mask, data=labels), notes


def _read_case(files: CaseFiles) -> LoadedCase:
    """Read a case, in which scans of whole numbers keep their type."""
    sources = files.sources
    notes = [f"{role}: {note}" for role, source in sources.items() for note in source.notes]
    mask_source, brain_source = sources.pop(MASK, None), sources.pop(BRAIN, None)
    scans: dict[str, Volume] = {}
    as_read = _read_scans(sources)
    for contrast, (source, volume) in as_read.items():
        if volume.data.dtype.kind == "f":
            data, changes = as_intensities(volume.data)
            volume = replace(volume, data=data)
            notes += [f"{contrast}: {change}" for change in changes]
        main = next(iter(scans.values()), volume)
        if not on_scans_grid(volume, main) or volume.has_spacing != main.has_spacing:
            with named_errors(source):
                check_overlap(volume, main)
        scans[contrast] = _snapped(volume, main)
    mask = None
    if mask_source:
        mask, changes = _fitted_mask(mask_source, as_read)
        notes += changes
    brain = None
    if brain_source:
        try:
            brain = _spaced(_brain_mask(brain_source, as_read), files.spacing)
        except InputError as error:
            notes.append(f"The brain mask is not used. {error}")
    scans = {contrast: _spaced(scan, files.spacing) for contrast, scan in scans.items()}
    return LoadedCase(files.name, scans, mask and _spaced(mask, files.spacing), notes, brain)


def _read_scans(sources: dict[str, VolumeSource]) -> Scans:
    """Read the scans, and each file only once, however many contrasts it holds."""
    files = {(source.paths, source.frames): source for source in sources.values()}
    channels = {key: read_channels(source) for key, source in files.items()}
    scans = {}
    for contrast, source in sources.items():
        own = channels[source.paths, source.frames]
        for step, volume in enumerate(own if source.channel is None else [own[source.channel]]):
            scans[numbered_role(contrast, step)] = source, volume
    return scans


def _fitted_mask(source: VolumeSource, scans: Scans) -> tuple[Volume, list[str]]:
    mask, notes = read_labels(source)
    placed, scan = _placed(mask, scans), _main(scans)
    if placed is not mask:
        notes.append("The mask has ITK's reading of its scan's position, and is put on the scan.")
    if not on_scans_grid(placed, scan) or placed.has_spacing != scan.has_spacing:
        with named_errors(source):
            notes += check_mask_overlap(placed, scan)
    if is_sheared(placed) and not is_sheared(scan):  # ITK could not place it
        placed = resample(placed, scan, labels=True)
    return _snapped(placed, scan), notes


def _brain_mask(source: VolumeSource, scans: Scans) -> Volume:
    """Read a brain mask.

    Whole numbers mark the brain where they are not 0, and probabilities from a half.
    """
    brain, scan = _placed(read_volume(source), scans), _main(scans)
    brain = replace(brain, data=(brain.data >= 0.5).astype(np.uint8))
    with named_errors(source):
        tissue_ml = np.count_nonzero(scan.data > scan.data.mean()) * scan.voxel_ml
        if np.count_nonzero(brain.data) * brain.voxel_ml < LEAST_BRAIN_SHARE * tissue_ml:
            raise InputError("It is too small to be a brain.")
        check_mask_overlap(brain, scan)
    return _snapped(brain, scan)


def _main(scans: Scans) -> Volume:
    return next(iter(scans.values()))[1]


def _placed(mask: Volume, scans: Scans) -> Volume:
    """Return the mask where its scan is, if ITK put it elsewhere, and otherwise the mask itself."""
    if not any(on_scans_grid(mask, scan) for _, scan in scans.values()):
        for source, scan in scans.values():
            if is_on_itks_reading(mask, scan, source.format == ANALYZE and scan.header is None):
                return replace(scan, data=mask.data)
    return mask


def _snapped(volume: Volume, scan: Volume) -> Volume:
    """Put a volume on the scan's grid if only rounding sets them apart, to spare a resampling."""
    if np.array_equal(volume.affine, scan.affine) or not on_scans_grid(volume, scan):
        return volume
    return replace(scan, data=volume.data)


def _spaced(volume: Volume, spacing: tuple[float, ...] | None) -> Volume:
    if volume.has_spacing or not spacing:
        return volume
    return Volume(volume.data, volume.affine @ np.diag([*spacing, 1]))


def _spacing(grid: Volume | Geometry) -> tuple[float, ...] | None:
    sides = np.linalg.norm(grid.affine[:3, :3], axis=0)
    return tuple(sides.round(6).tolist()) if grid.has_spacing else None
