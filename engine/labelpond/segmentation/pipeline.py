"""One case from files to mask and metrics: what the command line and the worker both run."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labelpond.errors import InputError
from labelpond.progress import Progress, between, unreported
from labelpond.segmentation.grids import bounding_box, resample, same_grid, with_spacing
from labelpond.segmentation.lesions.measuring import measure_lesions
from labelpond.segmentation.lesions.visits import Visit, compare_visits
from labelpond.segmentation.methods.base import Segmenter
from labelpond.segmentation.methods.in_brain import BrainMethod
from labelpond.segmentation.outcome import CaseOutcome, Flag, Lesion, Scores, VisitChange
from labelpond.segmentation.pictures import save_overlay
from labelpond.segmentation.preparation import PreparedCase, find_preparation, preparation_of
from labelpond.segmentation.reading import CaseFiles, VolumeSource, load_case, write_volume
from labelpond.segmentation.reading.cases import read_labels
from labelpond.segmentation.schema import Region
from labelpond.segmentation.scoring import Scoring, brain_or_all, score_case
from labelpond.segmentation.volume import LoadedCase, Volume

NOT_CONVERGED = "EM reached its limit of iterations before it converged."


@dataclass(frozen=True)
class SegmentedCase:
    files: CaseFiles
    contrast: str  # the scan on whose grid the mask lies
    mask_path: Path
    scoring: Scoring

    def load(self) -> tuple[Visit, Volume | None]:
        """Read the scan and its mask, and the reference if there is one."""
        case = load_case(
            replace(self.files, scans={self.contrast: self.files.scans[self.contrast]})
        )
        scan, (mask, _) = case.scans[self.contrast], read_labels(VolumeSource.of(self.mask_path))
        return Visit(case.name, scan, resample(mask, scan, labels=True).data), case.mask


def run_case(
    files: CaseFiles,
    method: Segmenter,
    seed: int,
    mask_path: Path,
    progress: Progress = unreported,
    *,
    probability_path: Path | None = None,
    picture_path: Path | None = None,
    preparation_path: Path | None = None,
    scoring: Scoring | None = None,
) -> CaseOutcome:
    """Segment and score a case. Bad input gives an outcome with an error, and writes nothing.

    By default the method's own regions are scored. The case's preparation is read from
    `preparation_path` if that exists, and is otherwise written there.
    """
    scoring = scoring or Scoring.of(method)
    try:
        case = load_case(files)
        contrast = method.main_contrast(case.scans)
        prepared = _prepared(case, method, preparation_path)
        found = method.segment(prepared, seed, between(progress, 0.3, 0.9))
        scan = case.scans[contrast]
        metrics, scoring_notes = score_case(found.labels, scan, case.mask, scoring)
    except InputError as error:
        return failed_case(files, method, str(error), scoring)
    mask_path.parent.mkdir(parents=True, exist_ok=True)
    write_volume(replace(scan, data=found.labels), mask_path)
    if probability_path and found.probability is not None:
        _write_probability(replace(scan, data=found.probability), probability_path)
    if picture_path:
        save_overlay(prepared.scans[contrast], found.labels, picture_path, scoring.masks.colours)
    progress(1)
    notes = [*case.notes, *prepared.notes, *found.notes, *scoring_notes]
    if found.fit and not found.fit.converged:
        notes.append(NOT_CONVERGED)
    flags = {*prepared.flags, *found.flags}
    if not found.labels.any():
        flags.add(Flag.EMPTY_MASK)
    brain = prepared.brain_on(contrast)
    has_brain = method.needs_preparation and scan.has_spacing
    return CaseOutcome(
        case=files.name,
        main_contrast=contrast,
        metrics=metrics,
        notes=notes,
        fit=found.fit,
        uncertainty=None if found.probability is None else _uncertainty(found.probability),
        confidence=found.confidence,
        flags=[flag for flag in Flag if flag in flags],
        brain_ml=np.count_nonzero(brain) * scan.voxel_ml if has_brain else None,
        lesions=_lesions(
            replace(scan, data=found.labels), brain, _lesion_regions(scoring, case.mask)
        ),
    )


def failed_case(files: CaseFiles, method: Segmenter, reason: str, scoring: Scoring) -> CaseOutcome:
    """Return the outcome of a case that gave no mask: a miss, if it has a readable reference."""
    return _missed(files, method.main_contrast(files.scans), scoring, reason)


def score_mask(
    files: CaseFiles, mask_path: Path | None, scoring: Scoring | None = None, contrast: str = ""
) -> CaseOutcome:
    """Score a mask from anywhere against `files.mask`, on the grid of the scan `contrast`.

    By default that is the main scan, and the mask is an outline. A mask that is absent or unusable
    counts as a miss.
    """
    scoring = scoring or Scoring()
    contrast = contrast or next(iter(files.sources))
    if mask_path is None:
        return _missed(files, contrast, scoring, "There is no mask for this case.")
    try:
        one_scan = {contrast: files.scans[contrast]}
        found = load_case(replace(files, scans=one_scan, mask=mask_path))
        assert found.mask is not None
        scan, reference = found.scans[contrast], load_case(replace(files, scans=one_scan)).mask
        labels = resample(found.mask, scan, labels=True).data
        metrics, scoring_notes = score_case(labels, scan, reference, scoring)
    except InputError as error:
        return _missed(files, contrast, scoring, str(error))
    regions = _lesion_regions(scoring, reference)
    return CaseOutcome(
        case=files.name,
        main_contrast=contrast,
        metrics=metrics,
        notes=found.notes + scoring_notes,
        lesions=_lesions(replace(scan, data=labels), brain_or_all(scan), regions),
    )


def change_between(
    earlier: SegmentedCase, later: SegmentedCase, to_later: np.ndarray | None = None
) -> VisitChange:
    """Compare two visits of one patient, in the regions that both masks show.

    `to_later` is a rigid 4 by 4 matrix between their worlds. By default it is found from the scans.
    """
    (before, _), (after, reference) = earlier.load(), later.load()
    old = {region.name: region for region in _lesion_regions(earlier.scoring, reference)}
    new = _lesion_regions(later.scoring, reference)
    regions = [(old[region.name], region) for region in new if region.name in old]
    return compare_visits(before, after, regions, to_later)


def _lesion_regions(scoring: Scoring, reference: Volume | None) -> list[Region]:
    if not scoring.shows_lesions:
        return []
    return [region.in_mask for region in scoring.regions(reference.data if reference else None)]


def _lesions(labels: Volume, brain: np.ndarray, regions: list[Region]) -> dict[str, list[Lesion]]:
    if not labels.has_spacing:
        return {}
    inside = replace(labels, data=brain)
    return {
        region.name: measure_lesions(replace(labels, data=region.of(labels.data)), inside)
        for region in regions
    }


def _prepared(case: LoadedCase, method: Segmenter, path: Path | None) -> PreparedCase:
    if not method.needs_preparation:
        return PreparedCase(case.scans)
    scan = next(iter(case.scans.values()))
    if isinstance(method, BrainMethod) and not same_grid(method.spaced(scan), with_spacing(scan)):
        # It has a spacing of its own for plain images, so other methods could not share this.
        return find_preparation(case.scans, case.brain, method.spaced).apply(case.scans)
    return preparation_of(case, path).apply(case.scans)


def _missed(files: CaseFiles, contrast: str, scoring: Scoring, reason: str) -> CaseOutcome:
    metrics: Scores = {}
    if files.mask:
        with suppress(InputError):
            reference, _ = read_labels(VolumeSource.of(files.mask))
            metrics, _ = score_case(None, reference, reference, scoring)
    error = reason or "Segmentation failed."
    return CaseOutcome(case=files.name, error=error, main_contrast=contrast, metrics=metrics)


def _uncertainty(probability: np.ndarray) -> float:
    possible = np.count_nonzero(probability > 0.1)
    return float(1 - np.count_nonzero(probability >= 0.9) / possible) if possible else 0.0


def _write_probability(volume: Volume, path: Path) -> None:
    """Write one byte per voxel, which the header scales back to the range from 0 to 1."""
    path.parent.mkdir(parents=True, exist_ok=True)
    levels = np.zeros_like(volume.data, np.uint8)
    if (possible := volume.data > 0).any():
        box = bounding_box(possible)
        levels[box] = volume.data[box] * 255 + 0.5
    write_volume(replace(volume, data=levels), path, slope=1 / 255)
