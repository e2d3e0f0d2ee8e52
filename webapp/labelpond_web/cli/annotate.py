"""The command `labelpond annotate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click

from labelpond.annotation.export import tag_paths
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.xmp import Naming, from_run, write_sidecars
from labelpond.public.annotating import annotate
from labelpond.public.annotation_result import MODEL, protect_inputs
from labelpond_web.cli.options import (
    EXISTING,
    FILE,
    FOLDER,
    parse_settings,
    run_options,
)
from labelpond_web.cli.terminal import warn_of


@click.command("annotate")
@click.argument("photos", type=FOLDER)
@click.option("--train", type=EXISTING, metavar="LABELS", help="The labels to learn from.")
@click.option("--model", type=FILE, help=f"An earlier run's {MODEL}, instead of --train.")
@click.option("--concepts", type=FILE, help="Names to tag with, one a line, instead of --train.")
@click.option("--test", type=EXISTING, metavar="LABELS", help="The labels to score against.")
@click.option("--incomplete", is_flag=True, help="An absent tag in --train may just be missing.")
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
    incomplete: bool,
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
    protect_inputs(out, filter(None, (train, test, concepts, vectors)))
    out.mkdir(parents=True, exist_ok=True)  # fails now if it will, not after the run
    result = annotate(
        photos,
        train,
        test,
        model=model,
        concepts=concepts,
        incomplete=incomplete,
        vectors=vectors,
        preset=preset,
        settings=parse_settings(settings),
        seed=seed,
    )
    result.save(out)
    for note in result.notes:
        click.echo(note, err=True)
    warn_of(result.problems)
    if xmp:
        tags = tag_paths(result.outcome.prediction, result.model.paths)
        warn_of(write_sidecars(xmp, photos, from_run(result.photos, tags), xmp_name))
    click.echo(f"{result}\nResults: {out}")
