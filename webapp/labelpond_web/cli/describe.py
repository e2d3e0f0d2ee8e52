"""`labelpond describe`."""

from collections.abc import Sequence
from pathlib import Path

import click

from labelpond.annotation.description import save_description
from labelpond.annotation.descriptors import COMPUTED
from labelpond_web.cli.terminal import stage_bars, warn_of


@click.command("describe")
@click.argument("photos", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--descriptor",
    "names",
    required=True,
    multiple=True,
    metavar="NAME",
    help=f"May be repeated. One of: {', '.join(COMPUTED)}.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.npz",
    help="Gets `images`, the photos' paths, and an array for each descriptor.",
)
def command(photos: Path, names: Sequence[str], out: Path) -> None:
    """Save the descriptor vectors of every photo under PHOTOS."""
    descriptors = {name: COMPUTED[name] for name in names}
    if out.suffix.lower() != ".npz":
        raise click.UsageError(f"--out must end in .npz, unlike {out.name}.")
    with stage_bars() as stages:
        description = save_description(photos, descriptors, out, stages=stages)
    warn_of(description.problems)
    click.echo(f"Photos described: {len(description.photos):,}\nVectors: {out}")
