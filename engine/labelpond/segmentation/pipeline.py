"""One case from files to mask and metrics: what the command line and the worker both run."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from labelpond.errors import InputError
from labelpond.progress import Progress, between, unreported
from labelpond.segmentation.grids import resample
from labelpond.segmentation.methods.base import Segmenter
from labelpond.segmentation.outcome import CaseOutcome, Scores
from labelpond.segmentation.reading import (
    CaseFiles,
    Source,
    load_case,
    mask_values,
    read_volume,
    write_volume,
)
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
        found = method.segment(case.scans, seed, between(progress, 0.3, 0.9))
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
    notes = [*case.notes, *found.notes]
    if found.fit and not found.fit.converged:
        notes.append(NOT_CONVERGED)
    if case.mask and not scan.has_spacing:
        notes.append(IN_PIXELS)
    return CaseOutcome(
        case=files.name,
        main_contrast=contrast,
        metrics=metrics,
        notes=notes,
        fit=found.fit,
        uncertainty=None if found.probability is None else _uncertainty(found.probability),
    )


def failed_case(
    files: CaseFiles, method: Segmenter, reason: str, regions: Sequence[Region] = ()
) -> CaseOutcome:
    """The outcome of a case that gave no mask: a miss, if it has a readable reference."""
    scored = regions_to_score(method.regions, regions)
    return _missed(files, method.main_contrast(files.scans), scored, reason)


def score_mask(
    files: CaseFiles,
    mask_path: Path | None,
    regions: Regions = WHOLE_TUMOUR,
    contrast: str = "",
    save_as: Path | None = None,
) -> CaseOutcome:
    """Scores a mask from anywhere against `files.mask`, on the grid of the scan `contrast`.

    By default that is the main scan. A mask that is absent or unusable counts as a miss.
    `save_as` receives the mask as it was scored, on that grid.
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
    if save_as:
        write_volume(replace(scan, data=labels), save_as)
    notes = found.notes + [IN_PIXELS] * bool(reference and not scan.has_spacing)
    return CaseOutcome(case=files.name, main_contrast=contrast, metrics=metrics, notes=notes)


def regions_of_masks(paths: Iterable[Source | Path], named: Sequence[Region] = ()) -> Regions:
    """What a whole set of masks can be scored on. Unreadable ones are passed over."""
    labels: set[int] = set()
    for path in paths:
        with suppress(InputError):
            labels.update(mask_values(path))
    return regions_to_score(built_in_regions(labels), named)


def _missed(files: CaseFiles, contrast: str, regions: Regions, reason: str) -> CaseOutcome:
    metrics: Scores = {}
    if files.mask:
        with suppress(InputError):
            metrics = score_miss(_read_mask(files.mask), regions)
    error = reason or "Segmentation failed."
    return CaseOutcome(case=files.name, error=error, main_contrast=contrast, metrics=metrics)


def _uncertainty(probability: np.ndarray) -> float:
    possible = np.count_nonzero(probability > 0.1)
    return float(1 - np.count_nonzero(probability >= 0.9) / possible) if possible else 0.0


def _read_mask(path: Source | Path) -> Volume:
    stored = read_volume(path)
    return replace(stored, data=as_labels(stored.data)[0])


def _write_probability(volume: Volume, path: Path) -> None:
    """A byte a voxel, which the header scales back to 0 to 1."""
    path.parent.mkdir(parents=True, exist_ok=True)
    levels = (volume.data * 255 + 0.5).astype(np.uint8)
    write_volume(replace(volume, data=levels), path, slope=1 / 255)
