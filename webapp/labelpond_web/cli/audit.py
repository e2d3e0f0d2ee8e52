"""`labelpond audit`"""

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
    faults = {"missing": found.missing, "damaged": found.damaged, "orphaned": found.orphaned}
    for fault, keys in faults.items():
        for line in audit.fault_lines(fault, keys):
            click.echo(line)
    counts = ", ".join(f"{len(keys)} {fault}" for fault, keys in faults.items())
    click.echo(f"Checked {found.checked:,} files: {counts}.")
    if not found.is_clean:
        raise SystemExit(1)
