"""The command `labelpond backup`."""

from pathlib import Path

import click

from labelpond.public.display import progress_bars
from labelpond_web.cli.site import open_site


@click.command("backup")
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
def command(folder: Path) -> None:
    """Copy the database and its files, as of one moment, into a new FOLDER."""
    open_site()
    from labelpond_web.operations.backup import back_up

    with progress_bars() as start:
        found = back_up(folder, start("Copying"))
    click.echo(f"Backed up to {folder}")
    for line in found.lines():
        click.echo(line)
    if not found.is_clean:
        raise click.ClickException(
            f"Of the installation's files, {len(found.missing)} were missing and "
            f"{len(found.damaged)} damaged already. Keep your earlier backups."
        )
