"""Reading one case's files into clean arrays, and keeping a checked copy of them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from nibabel.affines import apply_affine

from labelpond.errors import InputError
from labelpond.segmentation.reading.layout import CONTRAST_ORDER, CaseFiles
from labelpond.segmentation.reading.nifti import (
    copy_compressed,
    read_volume,
    read_volumes,
    write_volume,
)
from labelpond.segmentation.reading.values import as_intensities, as_labels
from labelpond.segmentation.volume import Case, Volume

SAMPLED_VOXELS = 10_000


@dataclass(frozen=True)
class StoredCase:
    files: CaseFiles
    shape: tuple[int, ...]  # of the main scan, which is FLAIR if there is one
    spacing: tuple[float, ...] | None  # mm
    notes: list[str]


def load_case(files: CaseFiles) -> Case:
    """Finite float32 scans and a mask of whole numbers, each on its own grid."""
    scans: dict[str, Volume] = {}
    notes: list[str] = []
    for contrast, path in files.scans.items():
        for step, volume in enumerate(read_volumes(path), start=1):
            name = contrast if step == 1 else f"{contrast}-{step}"
            data, changes = as_intensities(volume.data)
            scans[name] = replace(volume, data=data)
            notes += [f"{name}: {change}" for change in changes]
    main = _main_scan(scans)
    for contrast, path in files.scans.items():
        if not _overlap(scans[contrast], main):
            raise InputError(f"{path.name}: It does not overlap the case's main scan.")
    if files.mask is None:
        return Case(files.name, scans, None, notes)
    mask, changes = _load_mask(files.mask, main)
    return Case(files.name, scans, mask, notes + changes)


def store_case(files: CaseFiles, folder: Path) -> StoredCase:
    """Checks the case by reading it, then writes one .nii.gz a contrast, and the mask."""
    case = load_case(files)
    folder.mkdir(parents=True, exist_ok=True)
    scans = {contrast: folder / f"{contrast}.nii.gz" for contrast in case.scans}
    for contrast, target in scans.items():
        if contrast in files.scans and f"{contrast}-2" not in scans.keys() - files.scans.keys():
            copy_compressed(files.scans[contrast], target)
        else:  # one step of a 4-D file
            write_volume(case.scans[contrast], target)
    mask = None
    if files.mask:
        copy_compressed(files.mask, mask := folder / "mask.nii.gz")
    main = _main_scan(case.scans)
    spacing = tuple(main.spacing_mm.round(6).tolist()) if main.has_spacing else None
    return StoredCase(CaseFiles(files.name, scans, mask), main.data.shape, spacing, case.notes)


def _main_scan(scans: dict[str, Volume]) -> Volume:
    return scans[next((contrast for contrast in CONTRAST_ORDER if contrast in scans), min(scans))]


def _load_mask(path: Path, scan: Volume) -> tuple[Volume, list[str]]:
    mask = read_volume(path)
    try:
        labels, notes = as_labels(mask.data)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    mask = replace(mask, data=labels)
    if labels.shape != scan.data.shape or not np.allclose(mask.affine, scan.affine, atol=1e-3):
        share = _share_inside(_labelled_voxels(mask), mask, scan) if labels.any() else 1
        if share < 0.5 or not _overlap(mask, scan):
            raise InputError(f"{path.name}: The mask does not overlap its scan in space.")
        if share < 1:
            notes.append(f"About {1 - share:.1%} of the mask lies outside the scan.")
    return mask, notes


def _labelled_voxels(mask: Volume) -> np.ndarray:
    """An even sample of them."""
    flat = np.flatnonzero(mask.data.ravel("F"))
    sample = flat[:: 1 + len(flat) // SAMPLED_VOXELS]
    return np.column_stack(np.unravel_index(sample, mask.data.shape, order="F"))


def _overlap(one: Volume, other: Volume) -> bool:
    """Both ways round, since a thin slab can pass between the other's lattice points."""
    return any(_share_inside(_lattice(a), a, b) for a, b in ((one, other), (other, one)))


def _lattice(volume: Volume) -> np.ndarray:
    axes = [np.linspace(0, length - 1, 21) for length in volume.data.shape]
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)


def _share_inside(voxels: np.ndarray, source: Volume, target: Volume) -> float:
    moved = apply_affine(np.linalg.inv(target.affine) @ source.affine, voxels)
    inside = (moved >= -0.5) & (moved <= np.array(target.data.shape) - 0.5)
    return float(inside.all(axis=1).mean())
