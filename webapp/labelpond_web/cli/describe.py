"""The command `labelpond describe`."""

from collections.abc import Sequence
from pathlib import Path

import click

from labelpond.annotation.description import save_description
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.public.display import progress_bars
from labelpond_web.cli.options import FOLDER
from labelpond_web.cli.terminal import warn_of

COMPUTED = [name for name, descriptor in DESCRIPTORS.named.items() if descriptor.is_computed]


@click.command("describe")
@click.argument("photos", type=FOLDER)
@click.option(
    "--descriptor",
    "names",
    required=True,
    multiple=True,
    metavar="NAME",
    help=f"May be repeated. hf:OWNER/NAME, or one of: {', '.join(COMPUTED)}.",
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
    descriptors = {name: DESCRIPTORS[name] for name in names}
    if not all(descriptor.is_computed for descriptor in descriptors.values()):
        raise click.UsageError("Vectors that you supply yourself cannot be computed.")
    if out.suffix.lower() != ".npz":
        raise click.UsageError(f"--out must end in .npz, unlike {out.name}.")
    with progress_bars() as stages:
        description = save_description(photos, descriptors, out, stages=stages)
    warn_of(description.problems)
    click.echo(f"Photos described: {len(description.photos):,}\nVectors: {out}")
