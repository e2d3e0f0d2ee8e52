"""One case from files to mask and metrics: what the command line and the worker both run."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from labelpond.errors import InputError
from labelpond.progress import Progress, between, unreported
from labelpond.segmentation.grids import resample
from labelpond.segmentation.methods.base import Segmenter
from labelpond.segmentation.outcome import CaseOutcome, Flag, Scores
from labelpond.segmentation.preparation import PreparedCase, prepare
from labelpond.segmentation.reading import CaseFiles, VolumeSource, load_case, write_volume
from labelpond.segmentation.reading.cases import read_labels
from labelpond.segmentation.regions import WHOLE_TUMOUR, Region, Regions, regions_to_score
from labelpond.segmentation.scoring import score, score_miss
from labelpond.segmentation.volume import Volume

NOT_CONVERGED = "EM reached its limit of iterations before it converged."
IN_PIXELS = "The scan has no spacing, so distances are in pixels and there are no volumes."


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
        prepared = prepare(case.scans) if method.needs_preparation else PreparedCase(case.scans)
        found = method.segment(prepared, seed, between(progress, 0.3, 0.9))
        scan = case.scans[contrast]
        scored = regions_to_score(method.regions, regions)
        metrics = score(found.labels, scan, case.mask, scored, method.surface_tolerance_mm)
    except InputError as error:
        return failed_case(files, method, str(error), regions)
    mask_path.parent.mkdir(parents=True, exist_ok=True)
    write_volume(replace(scan, data=found.labels), mask_path)
    if probability_path and found.probability is not None:
        _write_probability(replace(scan, data=found.probability), probability_path)
    progress(1)
    notes = [*case.notes, *prepared.notes, *found.notes]
    if found.fit and not found.fit.converged:
        notes.append(NOT_CONVERGED)
    if case.mask and not scan.has_spacing:
        notes.append(IN_PIXELS)
    flags = {*prepared.flags, *found.flags}
    if not found.labels.any():
        flags.add(Flag.EMPTY_MASK)
    return CaseOutcome(
        case=files.name,
        main_contrast=contrast,
        metrics=metrics,
        notes=notes,
        fit=found.fit,
        uncertainty=None if found.probability is None else _uncertainty(found.probability),
        confidence=found.confidence,
        flags=[flag for flag in Flag if flag in flags],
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
    contrast = contrast or next(iter(files.sources))
    if mask_path is None:
        return _missed(files, contrast, regions, "There is no mask for this case.")
    try:
        one_scan = {contrast: files.scans[contrast]}
        found = load_case(replace(files, scans=one_scan, mask=mask_path))
        assert found.mask is not None
        scan, reference = found.scans[contrast], load_case(replace(files, scans=one_scan)).mask
        labels = resample(found.mask, scan, labels=True).data
        metrics = score(labels, scan, reference, regions)
    except InputError as error:
        return _missed(files, contrast, regions, str(error))
    notes = found.notes + [IN_PIXELS] * bool(reference and not scan.has_spacing)
    return CaseOutcome(case=files.name, main_contrast=contrast, metrics=metrics, notes=notes)


def _missed(files: CaseFiles, contrast: str, regions: Regions, reason: str) -> CaseOutcome:
    metrics: Scores = {}
    if files.mask:
        with suppress(InputError):
            metrics = score_miss(read_labels(VolumeSource.of(files.mask))[0], regions)
    error = reason or "Segmentation failed."
    return CaseOutcome(case=files.name, error=error, main_contrast=contrast, metrics=metrics)


def _uncertainty(probability: np.ndarray) -> float:
    possible = np.count_nonzero(probability > 0.1)
    return float(1 - np.count_nonzero(probability >= 0.9) / possible) if possible else 0.0


def _write_probability(volume: Volume, path: Path) -> None:
    """A byte a voxel, which the header scales back to 0 to 1."""
    path.parent.mkdir(parents=True, exist_ok=True)
    levels = (volume.data * 255 + 0.5).astype(np.uint8)
    write_volume(replace(volume, data=levels), path, slope=1 / 255)
