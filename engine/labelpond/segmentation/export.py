"""A run's metrics as files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from labelpond.errors import Problem
from labelpond.segmentation import tables
from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.summary import summarise
from labelpond.spreadsheets import write_csv

REPORT_VERSION = 1
REMARKS = ("fold", "status", "error", "notes", "confidence", "flags")


def write_table(path: Path, outcomes: Sequence[CaseOutcome]) -> None:
    """Write `metrics.csv`, with a row for each case and region."""
    measured = {key for case in outcomes for scores in case.metrics.values() for key in scores}
    keys = [key for key in METRICS if key in measured]
    rows = [
        [each.case, region, *map(scores.get, keys), *_remarks(each, region)]
        for each in outcomes
        for region, scores in (each.metrics or {"": {}}).items()
    ]
    write_csv(path, ["case", "region", *keys, *REMARKS], rows)


def write_lab_tables(folder: Path, outcomes: Sequence[CaseOutcome]) -> None:
    """Write `volumes.csv`, `lesions.csv` and `visits.csv`. The last two may have no rows."""
    volumes = list(tables.volume_rows(outcomes))
    for name, header, rows in (
        ("volumes", volumes[0], volumes),
        ("lesions", tables.LESION_COLUMNS, tables.lesion_rows(outcomes)),
        ("visits", tables.VISIT_COLUMNS, tables.visit_rows(outcomes)),
    ):
        write_csv(folder / f"{name}.csv", header, (row.values() for row in rows))


def _remarks(outcome: CaseOutcome, region: str) -> list[object]:
    status, notes, flags = outcome.status(region), " ".join(outcome.notes), "; ".join(outcome.flags)
    return [outcome.fold, status, outcome.error, notes, outcome.confidence, flags]


def write_report(
    path: Path, run: Mapping[str, Any], outcomes: Sequence[CaseOutcome], problems: Sequence[Problem]
) -> None:
    """Write `metrics.json`. `run` says how the masks were made."""
    report = {
        "version": REPORT_VERSION,
        "labelpond": version("labelpond"),
        **run,
        "summary": summarise(outcomes),
        "cases": [outcome.model_dump() for outcome in outcomes],
        "problems": problems,
    }
    path.write_text(json.dumps(report, indent=2, default=asdict) + "\n", encoding="utf-8")
