"""The command `labelpond sidecars`."""

from pathlib import Path
from typing import get_args

import click

from labelpond.annotation.sidecar_merging import merge_into_sidecars
from labelpond.annotation.xmp import Naming
from labelpond_web.cli.options import EXISTING, FOLDER
from labelpond_web.cli.terminal import warn_of


@click.command("sidecars")
@click.argument("photos", type=FOLDER)
@click.argument("tags", type=EXISTING)
@click.option(
    "--xmp-name", type=click.Choice(get_args(Naming)), default="photo.jpg.xmp", show_default=True
)
@click.option("--by-people", is_flag=True, help="The tags are people's labels, and not a run's.")
def command(photos: Path, tags: Path, xmp_name: Naming, by_people: bool) -> None:
    """Add TAGS, a run's tags.csv or an export, to the XMP sidecars beside PHOTOS.

    Keywords, ratings and edits are kept, and the photos themselves are never changed.
    """
    report = merge_into_sidecars(photos, tags, xmp_name, by_people)
    warn_of(report.problems)
    click.echo(f"Photos with tags: {report.photos:,}\nTags marked as a run's: {report.run_tags:,}")
