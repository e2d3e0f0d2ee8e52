"""The command `labelpond segment`."""

from collections.abc import Sequence
from pathlib import Path

import click

from labelpond.errors import InputError
from labelpond.public.segmenting import segment
from labelpond.segmentation.known_schemas import BUILT_IN
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading.values import LARGEST_LABEL
from labelpond.segmentation.writing import MASK_FORMATS
from labelpond_web.cli.options import (
    EXISTING,
    FILE,
    parse_settings,
    run_options,
)
from labelpond_web.cli.terminal import case_remarks, warn_of


@click.command()
@click.argument("scans", type=EXISTING)
@click.option("--train", type=EXISTING, metavar="SCANS", help="Learn from these scans' masks.")
@click.option(
    "--model",
    "model_path",
    type=FILE,
    help="Apply a model that an earlier run saved, or an ONNX network.",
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
@click.option(
    "--also",
    type=click.Choice(list(MASK_FORMATS)),
    multiple=True,
    help="Write each mask in this format too. A DICOM SEG names its patient. May be repeated.",
)
@run_options(PRESETS)
def command(
    scans: Path,
    train: Path | None,
    model_path: Path | None,
    folds: int | None,
    region_texts: Sequence[str],
    labels: str | None,
    also: Sequence[str],
    out: Path,
    preset: str | None,
    settings: Sequence[str],
    seed: int,
) -> None:
    """Segment every case in SCANS, and score the masks where there are references.

    Writes masks/CASE.nii.gz, probabilities/CASE.nii.gz, metrics.csv, metrics.json, volumes.csv,
    lesions.csv, visits.csv and any model that it fits. --train, --model and --folds each imply the
    preset `trained`. A case that fails is named and counts as a miss; the command fails only if
    every case does.
    """
    result = segment(
        scans,
        preset=preset,
        train=train,
        model=model_path,
        folds=folds,
        labels=labels,
        regions=_regions(region_texts),
        settings=parse_settings(settings),
        seed=seed,
        out=out,
        also=also,
    )
    warn_of([*case_remarks(list(result.cases.values())), *result.problems])
    headline, _, tables = repr(result).partition("\n")
    click.echo(f"{headline} into {out}\n{tables}")


def _regions(texts: Sequence[str]) -> dict[str, list[int]]:
    regions: dict[str, list[int]] = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.rpartition("="))
        words = values.replace(",", " ").split()
        are_labels = all(word.isdecimal() and 0 < int(word) <= LARGEST_LABEL for word in words)
        if not (name and words and are_labels) or name in regions:
            raise InputError(f"--region takes a new name and labels, as in core=1,3, not {text!r}.")
        regions[name] = list(map(int, words))
    return regions
