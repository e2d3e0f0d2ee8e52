"""Prepared cases as files, for other programs and for checking by eye."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from labelpond.errors import InputError
from labelpond.parallel import map_on_cores
from labelpond.progress import Stages, unwatched
from labelpond.segmentation.grids import resample
from labelpond.segmentation.outcome import Flag
from labelpond.segmentation.preparation.stages import preparation_of
from labelpond.segmentation.reading import CaseFiles, load_case, write_volume
from labelpond.spreadsheets import write_csv

BRAINS, SCANS, TRANSFORMS = FOLDERS = "brains", "scans", "transforms"
RAS_TO_LPS = np.diag([-1, -1, 1, 1])


@dataclass(frozen=True)
class PreparationReport:
    case: str
    brain_ml: float | None = None
    movement_mm: float | None = None  # of the contrast that had moved furthest
    flags: tuple[Flag, ...] = ()
    notes: tuple[str, ...] = ()
    error: str = ""


def write_prepared(
    cases: Sequence[CaseFiles], out: Path, stages: Stages = unwatched
) -> list[PreparationReport]:
    """Write each case's brain mask, scans and transforms under `out`, and `preparation.csv`."""
    reports = list(map_on_cores(partial(_write_or_report, out=out), cases, stages("Preparing")))
    header = ("case", "brain_ml", "movement_mm", "flags", "notes", "error")
    rows = (
        (r.case, r.brain_ml, r.movement_mm, "; ".join(r.flags), " ".join(r.notes), r.error)
        for r in reports
    )
    write_csv(out / "preparation.csv", header, rows)
    return reports


def _write_or_report(files: CaseFiles, out: Path) -> PreparationReport:
    stale = (file for kind in (SCANS, TRANSFORMS) for file in (out / kind / files.name).glob("*"))
    for file in (out / BRAINS / f"{files.name}.nii.gz", *stale):  # they would pass for this run's
        file.unlink(missing_ok=True)
    try:
        return _write_case(files, out)
    except InputError as error:
        return PreparationReport(files.name, error=str(error))


def _write_case(files: CaseFiles, out: Path) -> PreparationReport:
    case = load_case(files)
    preparation = preparation_of(case)
    prepared = preparation.apply(case.scans)
    (main, grid), *_ = case.scans.items()
    for folder in (out / BRAINS, out / SCANS / case.name, out / TRANSFORMS / case.name):
        folder.mkdir(parents=True, exist_ok=True)
    brain = prepared.brain_on(main)
    write_volume(replace(grid, data=brain.view(np.uint8)), out / BRAINS / f"{case.name}.nii.gz")
    for contrast, scan in prepared.scans.items():
        is_unchanged = scan is case.scans[contrast]
        written = scan if is_unchanged else replace(grid, data=resample(scan, grid).data)
        write_volume(written, out / SCANS / case.name / f"{contrast}.nii.gz")
        if contrast != main:
            path = out / TRANSFORMS / case.name / f"{contrast}_to_{main}.txt"
            path.write_text(_itk_text(preparation.transforms.get(contrast, np.eye(4))), "ascii")
    brain_ml = np.count_nonzero(brain) * grid.voxel_ml if grid.has_spacing else None
    movement_mm = max(prepared.movement_mm.values(), default=0.0)
    notes = (*case.notes, *prepared.notes)
    return PreparationReport(case.name, brain_ml, movement_mm, prepared.flags, notes)


def _itk_text(to_main: np.ndarray) -> str:
    """Return a transform in ITK's text format.

    ITK's transforms take the fixed scan's points to the moving scan's, in LPS coordinates.
    """
    matrix = RAS_TO_LPS @ np.linalg.inv(to_main) @ RAS_TO_LPS
    parameters = " ".join(f"{value:.9g}" for value in (*matrix[:3, :3].flat, *matrix[:3, 3]))
    return (
        "#Insight Transform File V1.0\n#Transform 0\nTransform: AffineTransform_double_3_3\n"
        f"Parameters: {parameters}\nFixedParameters: 0 0 0\n"
    )
