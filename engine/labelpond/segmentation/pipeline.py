"""One case from files to mask and metrics: what the command line and the worker both run."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from labelpond.errors import InputError
from labelpond.progress import Progress, between, unreported
from labelpond.segmentation.methods.base import Method
from labelpond.segmentation.outcome import CaseOutcome, Scores
from labelpond.segmentation.reading import CaseFiles, load_case, read_volume, write_volume
from labelpond.segmentation.reading.values import as_labels
from labelpond.segmentation.scoring import score, score_miss

NOT_CONVERGED = "EM reached its limit of iterations before it converged."


def run_case(
    files: CaseFiles, method: Method, seed: int, mask_path: Path, progress: Progress = unreported
) -> CaseOutcome:
    """Segments and scores a case. Bad input gives an outcome with an error, and writes no mask."""
    try:
        case = load_case(files)
        contrast = method.main_contrast(case.scans)
        scan = case.scans[contrast]
        found = method.segment(case.scans, seed, between(progress, 0.3, 0.9))
        metrics = score(found.labels, scan, case.mask, method.regions)
    except InputError as error:
        return failed_case(files, method, str(error))
    mask_path.parent.mkdir(parents=True, exist_ok=True)
    write_volume(replace(scan, data=found.labels), mask_path)
    progress(1)
    notes = [*case.notes, *found.notes]
    if found.fit and not found.fit.converged:
        notes.append(NOT_CONVERGED)
    return CaseOutcome(
        case=files.name, main_contrast=contrast, metrics=metrics, notes=notes, fit=found.fit
    )


def failed_case(files: CaseFiles, method: Method, reason: str) -> CaseOutcome:
    """The outcome of a case that gave no mask: a miss, if it has a readable reference."""
    metrics: Scores = {}
    if files.mask:
        with suppress(InputError):
            stored = read_volume(files.mask)
            metrics = score_miss(replace(stored, data=as_labels(stored.data)[0]), method.regions)
    return CaseOutcome(
        case=files.name,
        error=reason or "Segmentation failed.",
        main_contrast=method.main_contrast(files.scans),
        metrics=metrics,
    )
