"""`labelpond segment`: a folder of scans to masks and metrics."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from labelpond.errors import InputError, Problem
from labelpond.segmentation import run
from labelpond.segmentation.export import write_report, write_table
from labelpond.segmentation.known_schemas import BUILT_IN
from labelpond.segmentation.methods.base import Method
from labelpond.segmentation.methods.trained.method import Trained
from labelpond.segmentation.methods.trained.model import Model
from labelpond.segmentation.methods.trained.training import model_name
from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import CaseFiles, find_cases
from labelpond.segmentation.reading.values import LARGEST_LABEL
from labelpond.segmentation.schema import UNSTATED, Region
from labelpond.segmentation.summary import summarise
from labelpond_web.cli.options import EXISTING, run_options, with_settings
from labelpond_web.cli.terminal import stage_bars, warn_of

MARKER = ".labelpond-output"  # says that the files beside it may be overwritten
TRAINED = PRESETS.name_of(Trained())


@click.command()
@click.argument("scans", type=EXISTING)
@click.option("--train", type=EXISTING, metavar="SCANS", help="Learn from these scans' masks.")
@click.option(
    "--model",
    "model_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Apply a model that an earlier run saved.",
)
@click.option("--folds", type=int, help="Cross-validate over the patients in SCANS.")
@click.option(
    "--region",
    "region_texts",
    multiple=True,
    metavar="NAME=LABELS",
    help="Score this region, such as core=1,3, instead of the built-in ones. May be repeated.",
)
@click.option(
    "--labels",
    type=click.Choice(list(BUILT_IN)),
    help="What the references' values mean, where the values alone do not say.",
)
@run_options(PRESETS)
def command(
    scans: Path,
    train: Path | None,
    model_path: Path | None,
    folds: int | None,
    region_texts: Sequence[str],
    labels: str | None,
    out: Path,
    preset: str | None,
    settings: Sequence[str],
    seed: int,
) -> None:
    """Segment every case in SCANS, and score the masks where there are references.

    Writes masks/CASE.nii.gz, probabilities/CASE.nii.gz, metrics.csv, metrics.json and any model
    that it fits. --train, --model and --folds each imply the preset `trained`. A case that fails
    is named and counts as a miss; the command fails only if every case does.
    """
    preset = _choose_preset(preset, sum(each is not None for each in (train, model_path, folds)))
    model = Model.load(model_path) if model_path else None
    settings = [*settings, *([] if folds is None else [f"folds={folds}"])]
    method: Method = with_settings(model.method if model else PRESETS[preset], settings)
    schema = (BUILT_IN[labels] if labels else UNSTATED).with_regions(_regions(region_texts))
    cases, problems = _find(scans, out)
    with stage_bars() as stages:
        if not isinstance(method, Trained):
            outcomes = run.segment_cases(cases, method, _claim(out), seed, schema, stages)
        elif model:
            model = model.with_method(method)
            outcomes = run.segment_cases(cases, model, _claim(out), seed, schema, stages)
        elif train:
            examples, skipped = _find(train, out)
            fitted = run.train(examples, method, seed, stages)
            fitted.model.save(_claim(out) / model_name(None))
            outcomes = run.segment_cases(cases, fitted.model, out, seed, schema, stages)
            problems += skipped + fitted.left_out
        else:
            outcomes, fitted = run.cross_validate(cases, method, _claim(out), seed, schema, stages)
            fitted.model.save(out / model_name(None))
            problems += fitted.left_out
    write_table(out / "metrics.csv", outcomes)
    record = {"preset": preset, "parameters": PRESETS.dump(method), "seed": seed}
    write_report(out / "metrics.json", record, outcomes, problems)
    _report(outcomes, problems, out)


def _choose_preset(preset: str | None, training_options: int) -> str:
    if training_options > 1:
        raise InputError("Give only one of --train, --model and --folds.")
    if training_options and preset not in (None, TRAINED):
        raise InputError(
            f"--train, --model and --folds go with the preset {TRAINED}, not {preset}."
        )
    return TRAINED if training_options else preset or PRESETS.default


def _regions(texts: Sequence[str]) -> list[Region]:
    regions: dict[str, Region] = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.rpartition("="))
        words = values.replace(",", " ").split()
        are_labels = all(word.isdecimal() and 0 < int(word) <= LARGEST_LABEL for word in words)
        if not (name and words and are_labels) or name.casefold() in regions:
            raise InputError(f"--region takes a new name and labels, as in core=1,3, not {text!r}.")
        regions[name.casefold()] = Region(name, tuple(map(int, words)))
    return list(regions.values())


def _find(scans: Path, out: Path) -> tuple[list[CaseFiles], list[Problem]]:
    _check_destination(scans, out)
    cases, problems = find_cases(scans)
    if not cases:
        raise InputError(f"No scans found in {scans}. {_first(problems)}".strip())
    return cases, problems


def _check_destination(scans: Path, out: Path) -> None:
    """Our files must neither replace the user's own, nor be read as references by the next run."""
    for folder in (out / run.MASKS, out / run.PROBABILITIES):
        ours, theirs = folder.resolve(), scans.resolve()
        if ours.is_relative_to(theirs) or theirs.is_relative_to(ours):
            raise InputError(
                "Choose an --out outside SCANS, or new masks would mix with your files."
            )
    foreign = [
        *out.glob(model_name(None)),
        *(out / run.MASKS).glob("*.nii.gz"),
        *(out / run.PROBABILITIES).glob("*.nii.gz"),
    ]
    if foreign and not (out / MARKER).exists():
        raise InputError(f"This command did not write {foreign[0]}. Choose another --out.")


def _claim(out: Path) -> Path:
    (out / run.MASKS).mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()
    return out


def _first(problems: Sequence[Problem]) -> str:
    return f"{problems[0].path}: {problems[0].reason}" if problems else ""


def _report(outcomes: Sequence[CaseOutcome], problems: Sequence[Problem], out: Path) -> None:
    failures = [Problem(outcome.case, outcome.error) for outcome in outcomes if outcome.error]
    if len(failures) == len(outcomes):
        raise InputError(f"No case could be segmented. {_first(failures)}")
    counts = Counter(note for outcome in outcomes for note in outcome.notes)
    remarks = {
        note: Problem(outcome.case if counts[note] == 1 else f"{counts[note]} cases", note)
        for outcome in outcomes
        for note in outcome.notes
    }
    warn_of([*failures, *remarks.values(), *problems])
    click.echo(f"Segmented {len(outcomes) - len(failures)} of {len(outcomes)} cases into {out}")
    _print_summary(outcomes)


def _print_summary(outcomes: Sequence[CaseOutcome]) -> None:
    line = "{:<28}{:>9}{:>20}{:>9}{:>7}".format
    for region, summaries in summarise(outcomes).items():
        click.echo("\n" + line(region, "mean", "95% interval", "median", "cases"))
        for key, each in summaries.items():
            show = METRICS[key].format
            interval = "" if each.low is None else f"{show(each.low)} to {show(each.high)}"
            click.echo(
                line(METRICS[key].title, show(each.mean), interval, show(each.median), each.count)
            )
        if misses := [each.case for each in outcomes if each.status(region) == "missed"]:
            click.echo(f"Missed altogether: {', '.join(misses)}")
