"""`labelpond segment`: a folder of scans to masks and metrics."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import click

from labelpond.errors import InputError, Problem
from labelpond.parallel import map_on_cores
from labelpond.segmentation.methods.base import Method
from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.pipeline import failed_case, run_case
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import CaseFiles, find_cases
from labelpond.segmentation.summary import summarise
from labelpond.spreadsheets import write_csv
from labelpond_web.cli.options import EXISTING, run_options, with_settings
from labelpond_web.cli.terminal import stage_bars, warn_of

REPORT_VERSION = 1
MARKER = ".labelpond-output"  # says that the masks beside it may be overwritten


@click.command()
@click.argument("scans", type=EXISTING)
@run_options(PRESETS)
def command(scans: Path, out: Path, preset: str | None, settings: Sequence[str], seed: int) -> None:
    """Segment every case in SCANS, and score the masks where there are references.

    Writes masks/CASE.nii.gz, metrics.csv and metrics.json. A case that fails is named and counts
    as a miss; the command fails only if every case does.
    """
    preset = preset or PRESETS.default
    method = with_settings(PRESETS[preset], settings)
    _check_destination(scans, out)
    cases, problems = _find(scans)
    (out / "masks").mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()
    with stage_bars() as stage:
        work = partial(_segment, method=method, seed=seed, masks=out / "masks")
        outcomes = list(map_on_cores(work, cases, stage("Segmenting")))
    _write_table(out / "metrics.csv", outcomes)
    run = {"preset": preset, "parameters": PRESETS.dump(method), "seed": seed}
    _write_report(out / "metrics.json", run, outcomes, problems)

    failures = [Problem(outcome.case, outcome.error) for outcome in outcomes if outcome.error]
    if len(failures) == len(outcomes):
        raise InputError(f"No case could be segmented. {_first(failures)}")
    remarks = [Problem(outcome.case, note) for outcome in outcomes for note in outcome.notes]
    warn_of(problems + failures + remarks)
    click.echo(f"Segmented {len(outcomes) - len(failures)} of {len(outcomes)} cases into {out}")
    _print_summary(outcomes)


def _check_destination(scans: Path, out: Path) -> None:
    """Our masks must neither replace the user's own, nor be read as references by the next run."""
    masks, scans = (out / "masks").resolve(), scans.resolve()
    if masks.is_relative_to(scans) or scans.is_relative_to(masks):
        raise InputError("Choose an --out outside SCANS, or new masks would mix with your files.")
    if any(masks.glob("*.nii.gz")) and not (out / MARKER).exists():
        raise InputError(f"{masks} holds masks that Labelpond did not write. Choose another --out.")


def _find(scans: Path) -> tuple[list[CaseFiles], list[Problem]]:
    cases, problems = find_cases(scans)
    if not cases:
        raise InputError(f"No scans found in {scans}. {_first(problems)}".strip())
    return cases, problems


def _first(problems: Sequence[Problem]) -> str:
    return f"{problems[0].path}: {problems[0].reason}" if problems else ""


def _segment(files: CaseFiles, method: Method, seed: int, masks: Path) -> CaseOutcome:
    path = masks / f"{files.name}.nii.gz"
    probability = masks.with_name("probabilities") / path.name
    try:
        outcome = run_case(files, method, seed, path, probability_path=probability)
    except Exception as error:  # one case's crash must not sink the others
        outcome = failed_case(files, method, f"{type(error).__name__}: {error}")
    if outcome.error:
        path.unlink(missing_ok=True)  # an earlier run's mask would pass for this one's
    return outcome


def _write_table(path: Path, outcomes: Sequence[CaseOutcome]) -> None:
    measured = {key for case in outcomes for scores in case.metrics.values() for key in scores}
    keys = [key for key in METRICS if key in measured]
    rows = [
        [outcome.case, region, *(scores.get(key) for key in keys), outcome.error]
        for outcome in outcomes
        for region, scores in (outcome.metrics or {"": {}}).items()
    ]
    write_csv(path, ["case", "region", *keys, "error"], rows)


def _write_report(
    path: Path, run: dict[str, Any], outcomes: Sequence[CaseOutcome], problems: Sequence[Problem]
) -> None:
    report = {
        "version": REPORT_VERSION,
        "labelpond": version("labelpond"),
        **run,
        "summary": summarise(outcomes),
        "cases": [outcome.model_dump() for outcome in outcomes],
        "problems": problems,
    }
    path.write_text(json.dumps(report, indent=2, default=asdict) + "\n", encoding="utf-8")


def _print_summary(outcomes: Sequence[CaseOutcome]) -> None:
    for region, summaries in summarise(outcomes).items():
        click.echo(f"\n{region:<24}{'mean':>10}{'median':>10}{'cases':>7}")
        for key, summary in summaries.items():
            metric = METRICS[key]
            mean, median = metric.format(summary.mean), metric.format(summary.median)
            click.echo(f"{metric.title:<24}{mean:>10}{median:>10}{summary.count:>7}")
