"""The command `labelpond audit`."""

import click

from labelpond.public.display import progress_bars
from labelpond_web.cli.site import open_site


@click.command("audit")
@click.option("--quick", is_flag=True, help="Check that files exist, without reading them.")
@click.option("--remove-orphans", is_flag=True, help="First delete the orphaned files.")
def command(quick: bool, remove_orphans: bool) -> None:
    """Check the stored files against the database. Exits with 1 if any is amiss."""
    open_site()
    from labelpond_web.operations import audit

    if remove_orphans:
        audit.remove_orphans()
    with progress_bars() as start:
        found = audit.audit(read_content=not quick, progress=start("Reading"))
    for line in found.lines():
        click.echo(line)
    click.echo(
        f"Checked {found.checked:,} files: {len(found.missing)} missing, "
        f"{len(found.damaged)} damaged, {len(found.orphaned)} orphaned."
    )
    if not found.is_clean:
        raise SystemExit(1)
