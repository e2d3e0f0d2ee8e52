"""The command `labelpond restore`."""

from pathlib import Path

import click

from labelpond.public.display import progress_bars
from labelpond_web.cli.site import connect
from labelpond_web.write_ahead_log import checkpoint


@click.command("restore")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Load the backup in FOLDER into a new installation, on either database."""
    connect()
    from labelpond_web.operations.restore import restore

    with progress_bars() as start:
        found = restore(folder, start("Copying"))
    for line in found.lines():
        click.echo(line)
    checkpoint()
    if not found.is_clean:
        raise click.ClickException(
            f"Damaged backup: of its files, {len(found.missing)} are missing and "
            f"{len(found.damaged)} damaged. All the rest is in place."
        )
    click.echo("Restored.")
