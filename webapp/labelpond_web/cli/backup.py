"""`labelpond backup`"""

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
        lost = back_up(folder, start("Copying"))
    click.echo(f"Backed up to {folder}")
    if lost:
        raise click.ClickException(
            f"{len(lost)} files were missing already. See `labelpond audit`."
        )
