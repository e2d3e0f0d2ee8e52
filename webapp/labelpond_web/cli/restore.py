"""`labelpond restore`"""

from pathlib import Path

import click

from labelpond.public.display import progress_bars
from labelpond_web.cli.site import connect


@click.command("restore")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Load the backup in FOLDER into a new installation, on either database."""
    connect()
    from labelpond_web.operations.backup import restore

    with progress_bars() as start:
        restore(folder, start("Copying"))
    click.echo("Restored.")
