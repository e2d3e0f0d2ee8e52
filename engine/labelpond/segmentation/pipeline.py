"""One case from files to mask and metrics: what the command line and the worker both run."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import nibabel
import numpy as np

from labelpond.errors import InputError
from labelpond.progress import Progress, between, unreported
from labelpond.segmentation.grids import resample
from labelpond.segmentation.methods.base import Segmenter
from labelpond.segmentation.outcome import CaseOutcome, Scores
from labelpond.segmentation.reading import CaseFiles, load_case, read_volume, write_volume
from labelpond.segmentation.reading.layout import CONTRAST_ORDER
from labelpond.segmentation.reading.values import as_labels
from labelpond.segmentation.regions import (
    WHOLE_TUMOUR,
    Region,
    Regions,
    built_in_regions,
    regions_to_score,
)
from labelpond.segmentation.scoring import score, score_miss
from labelpond.segmentation.volume import Volume

NOT_CONVERGED = "EM reached its limit of iterations before it converged."


def run_case(
    files: CaseFiles,
    method: Segmenter,
    seed: int,
    mask_path: Path,
    progress: Progress = unreported,
    *,
    probability_path: Path | None = None,
    regions: Sequence[Region] = (),
) -> CaseOutcome:
    """Segments and scores a case. Bad input gives an outcome with an error, and writes nothing.

    `regions` are the dataset's own; without them, the method's are scored.
    """
    try:
        case = load_case(files)
        contrast = method.main_contrast(case.scans)
        found = method.segment(case.scans, seed, between(progress, 0.3, 0.9))
        scan = case.scans[contrast]
        metrics = score(found.labels, scan, case.mask, regions_to_score(method.regions, regions))
    except InputError as error:
        return failed_case(files, method, str(error), regions)
    mask_path.parent.mkdir(parents=True, exist_ok=True)
    write_volume(replace(scan, data=found.labels), mask_path)
    if probability_path and found.probability is not None:
        _write_probability(replace(scan, data=found.probability), probability_path)
    progress(1)
    notes = [*case.notes, *found.notes]
    if found.fit and not found.fit.converged:
        notes.append(NOT_CONVERGED)
    return CaseOutcome(
        case=files.name, main_contrast=contrast, metrics=metrics, notes=notes, fit=found.fit
    )


def failed_case(
    files: CaseFiles, method: Segmenter, reason: str, regions: Sequence[Region] = ()
) -> CaseOutcome:
    """The outcome of a case that gave no mask: a miss, if it has a readable reference."""
    scored = regions_to_score(method.regions, regions)
    return _missed(files, method.main_contrast(files.scans), scored, reason)


def score_mask(
    files: CaseFiles, mask_path: Path | None, regions: Regions = WHOLE_TUMOUR, contrast: str = ""
) -> CaseOutcome:
    """Scores a mask from anywhere against `files.mask`, on the grid of the scan `contrast`.

    By default that is the main scan. A mask that is absent or unusable counts as a miss.
    """
    contrast = contrast or next((c for c in CONTRAST_ORDER if c in files.scans), min(files.scans))
    if mask_path is None:
        return _missed(files, contrast, regions, "There is no mask for this case.")
    try:
        one_scan = {contrast: files.scans[contrast]}
        found = load_case(replace(files, scans=one_scan, mask=mask_path))
        assert found.mask is not None
        scan, reference = found.scans[contrast], files.mask and _read_mask(files.mask)
        metrics = score(resample(found.mask, scan, labels=True).data, scan, reference, regions)
    except InputError as error:
        return _missed(files, contrast, regions, str(error))
    return CaseOutcome(case=files.name, main_contrast=contrast, metrics=metrics, notes=found.notes)


def regions_of_masks(paths: Iterable[Path], named: Sequence[Region] = ()) -> Regions:
    """What a whole set of masks can be scored on. Unreadable ones are passed over."""
    labels: set[int] = set()
    for path in paths:
        with suppress(InputError):
            voxels = _read_mask(path).data.ravel("K")
            labels.update(np.unique(voxels[voxels != 0]).tolist())
    return regions_to_score(built_in_regions(labels), named)


def _missed(files: CaseFiles, contrast: str, regions: Regions, reason: str) -> CaseOutcome:
    metrics: Scores = {}
    if files.mask:
        with suppress(InputError):
            metrics = score_miss(_read_mask(files.mask), regions)
    error = reason or "Segmentation failed."
    return CaseOutcome(case=files.name, error=error, main_contrast=contrast, metrics=metrics)


def _read_mask(path: Path) -> Volume:
    stored = read_volume(path)
    return replace(stored, data=as_labels(stored.data)[0])


def _write_probability(volume: Volume, path: Path) -> None:
    """A byte a voxel, which the header scales back to 0 to 1."""
    path.parent.mkdir(parents=True, exist_ok=True)
    image = nibabel.Nifti1Image((volume.data * 255 + 0.5).astype(np.uint8), volume.affine)
    image.header.set_slope_inter(1 / 255, 0)
    image.to_filename(path)
