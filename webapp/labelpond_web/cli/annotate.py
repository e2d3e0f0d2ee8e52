"""`labelpond annotate`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from labelpond.annotation.annotators.base import Annotator
from labelpond.annotation.export import write_metrics, write_scores, write_tags
from labelpond.annotation.metrics import METRICS
from labelpond.annotation.model import Model
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.reading import read_collection
from labelpond.annotation.run import Outcome, annotate, unlabelled
from labelpond_web.cli.options import EXISTING, run_options, with_settings
from labelpond_web.cli.terminal import stage_bars, warn_of

SCORES, TAGS, REPORT, MODEL = "scores.csv", "tags.csv", "metrics.json", "model.safetensors"


@click.command("annotate")
@click.argument("photos", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--train", type=EXISTING, metavar="LABELS", help="The labels to learn from.")
@click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help=f"An earlier run's {MODEL}, instead of --train.",
)
@click.option("--test", type=EXISTING, metavar="LABELS", help="The labels to score against.")
@run_options(PRESETS)
def command(
    photos: Path,
    train: Path | None,
    model: Path | None,
    test: Path | None,
    out: Path,
    preset: str | None,
    settings: Sequence[str],
    seed: int,
) -> None:
    """Tag the photos in --test or, without it, every photo under PHOTOS that is not in --train."""
    method = _method(train, model, preset, settings)
    _protect_inputs(out, train, test)
    labelled = train or test
    collection = read_collection(photos, train=train, test=test) if labelled else unlabelled(photos)
    out.mkdir(parents=True, exist_ok=True)
    with stage_bars() as stages:
        outcome = annotate(collection, method, seed=seed, stages=stages)
    if train:
        outcome.model.save(out / MODEL)
    write_scores(out / SCORES, outcome.photos, outcome.prediction)
    write_tags(out / TAGS, outcome.photos, outcome.prediction)
    write_metrics(out / REPORT, outcome, seed if train else None)
    for note in collection.notes:
        click.echo(note, err=True)
    warn_of(outcome.problems)
    click.echo("\n".join(_summary(outcome, out)))


def _method(
    train: Path | None, model: Path | None, preset: str | None, settings: Sequence[str]
) -> Annotator | Model:
    if bool(train) == bool(model):
        raise click.UsageError("Give either --train LABELS or --model FILE.")
    if not model:
        return with_settings(PRESETS[preset or PRESETS.default], settings)
    if preset or settings:
        raise click.UsageError("A model brings its own parameters: leave out --preset and --set.")
    return Model.load(model)


def _protect_inputs(out: Path, *tables: Path | None) -> None:
    results = [out / name for name in (SCORES, TAGS, REPORT) if (out / name).exists()]
    for table in filter(None, tables):
        if any(map(table.samefile, results)):
            raise click.UsageError(f"The results would overwrite {table}. Choose another --out.")


def _summary(outcome: Outcome, out: Path) -> Iterator[str]:
    tuned = ", ".join(f"{name} = {value:g}" for name, value in outcome.model.fit.tuned.items())
    yield f"Photos tagged: {len(outcome.photos):,}" + (f" ({tuned})" if tuned else "")
    if evaluation := outcome.evaluation:
        yield f"Concepts scored: {evaluation.covered:,}"
        if evaluation.unseen:
            yield f"Test concepts left out, as no training photo has them: {len(evaluation.unseen)}"
        for key, metric in METRICS.items():
            yield f"{metric.title}: {metric.format(evaluation.overall[key])}"
    yield f"Results: {out}"
