"""`labelpond annotate`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import click

from labelpond.annotation.annotators.base import Annotator
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.concept_lists import read_concepts
from labelpond.annotation.descriptors.own import OWN
from labelpond.annotation.export import write_metrics, write_scores, write_suspects, write_tags
from labelpond.annotation.metrics import METRICS
from labelpond.annotation.model import Model
from labelpond.annotation.own_vectors import supply_vectors
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.reading import read_collection
from labelpond.annotation.run import Outcome, annotate, unlabelled
from labelpond.annotation.xmp import Naming, write_sidecars
from labelpond.settings import override
from labelpond_web.cli.options import EXISTING, run_options, with_settings
from labelpond_web.cli.terminal import stage_bars, warn_of

SCORES, TAGS, REPORT, MODEL = "scores.csv", "tags.csv", "metrics.json", "model.safetensors"
SUSPECTS = "suspects.csv"
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("annotate")
@click.argument("photos", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--train", type=EXISTING, metavar="LABELS", help="The labels to learn from.")
@click.option("--model", type=FILE, help=f"An earlier run's {MODEL}, instead of --train.")
@click.option("--concepts", type=FILE, help="Names to tag with, one a line, instead of --train.")
@click.option("--test", type=EXISTING, metavar="LABELS", help="The labels to score against.")
@click.option("--vectors", type=FILE, help="Your own vectors for the photos: npy, npz or CSV.")
@click.option(
    "--xmp",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write the tags as XMP sidecars in this folder, which may be PHOTOS.",
)
@click.option(
    "--xmp-name", type=click.Choice(get_args(Naming)), default="photo.jpg.xmp", show_default=True
)
@run_options(PRESETS)
def command(
    photos: Path,
    train: Path | None,
    model: Path | None,
    concepts: Path | None,
    test: Path | None,
    vectors: Path | None,
    xmp: Path | None,
    xmp_name: Naming,
    out: Path,
    preset: str | None,
    settings: Sequence[str],
    seed: int,
) -> None:
    """Tag the photos in --test or, without it, every photo under PHOTOS that is not in --train."""
    if sum(map(bool, (train, model, concepts))) != 1:
        raise click.UsageError("Give one of --train LABELS, --model FILE and --concepts FILE.")
    if model and (preset or settings):
        raise click.UsageError("A model brings its own parameters: leave out --preset and --set.")
    method = Model.load(model) if model else _annotator(preset, settings, concepts, vectors)
    _check_vectors(method.annotator if isinstance(method, Model) else method, vectors)
    _protect_inputs(out, train, test, concepts, vectors)
    labelled = train or test
    collection = read_collection(photos, train=train, test=test) if labelled else unlabelled(photos)
    cache = VectorCache()
    if vectors:
        cache, unmatched = supply_vectors(vectors, collection.root, collection.photos, cache)
        collection = replace(collection, problems=(*collection.problems, *unmatched))
    out.mkdir(parents=True, exist_ok=True)
    with stage_bars() as stages:
        outcome = annotate(collection, method, seed=seed, cache=cache, stages=stages)
    _write_results(outcome, out, None if model else seed)
    for note in collection.notes:
        click.echo(note, err=True)
    warn_of(outcome.problems)
    if xmp:
        tags = map(outcome.prediction.tags_of, range(len(outcome.photos)))
        warn_of(write_sidecars(xmp, outcome.photos, tags, xmp_name))
    click.echo("\n".join(_summary(outcome, out)))


def _annotator(
    preset: str | None, settings: Sequence[str], concepts: Path | None, vectors: Path | None
) -> Annotator:
    annotator = PRESETS[preset or ("zero-shot" if concepts else PRESETS.default)]
    if concepts:
        if annotator.learns:
            raise click.UsageError(f"The {preset} preset learns from --train, not from --concepts.")
        annotator = override(annotator, {"concepts": read_concepts(concepts)})
    return with_settings(annotator.on(OWN) if vectors else annotator, settings)


def _check_vectors(annotator: Annotator, vectors: Path | None) -> None:
    if OWN in annotator.needs() and not vectors:
        raise click.UsageError("The `own` descriptor needs your vectors: add --vectors FILE.")
    if vectors and OWN not in annotator.needs():
        raise click.UsageError(
            "This model or preset does not use the `own` descriptor's --vectors."
        )


def _write_results(outcome: Outcome, out: Path, seed: int | None) -> None:
    """`seed` is None when the model was given."""
    if seed is not None:
        outcome.model.save(out / MODEL)
    if outcome.training_photos:
        write_suspects(out / SUSPECTS, outcome.training_photos, outcome.model.fit)
    write_scores(out / SCORES, outcome.photos, outcome.prediction)
    write_tags(out / TAGS, outcome.photos, outcome.prediction)
    write_metrics(out / REPORT, outcome, seed)


def _protect_inputs(out: Path, *tables: Path | None) -> None:
    results = [out / name for name in (SCORES, TAGS, REPORT, SUSPECTS) if (out / name).exists()]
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
    if outcome.training_photos and outcome.model.fit.suspects:
        yield f"Training labels to check: {len(outcome.model.fit.suspects):,} (in {SUSPECTS})"
    yield f"Results: {out}"
