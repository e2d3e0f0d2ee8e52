"""The command `labelpond export-mask`."""

from pathlib import Path

import click

from labelpond.errors import InputError
from labelpond.segmentation.known_schemas import BUILT_IN
from labelpond.segmentation.writing import export_mask
from labelpond_web.cli.options import EXISTING, FILE


@click.command("export-mask")
@click.argument("mask", type=FILE)
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--dicom", type=EXISTING, metavar="FOLDER", help="The study that MASK outlines.")
@click.option(
    "--labels",
    type=click.Choice(list(BUILT_IN)),
    help="What the mask's values mean, where it has no names and its values do not say.",
)
def command(mask: Path, out: Path, dicom: Path | None, labels: str | None) -> None:
    """Write MASK as OUT: a .seg.nrrd for 3D Slicer or, with --dicom, a DICOM SEG.

    A DICOM SEG names the patient, as the series in FOLDER do.
    """
    if out.exists():
        raise InputError(f"{out} exists already. Choose another name.")
    if out.name.endswith(".seg.nrrd") == bool(dicom):
        raise InputError("Either name OUT as NAME.seg.nrrd, or give --dicom for a DICOM SEG.")
    for note in export_mask(mask, out, BUILT_IN.get(labels or ""), dicom):
        click.echo(note, err=True)
    click.echo(f"Wrote {out}")
