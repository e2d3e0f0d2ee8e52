"""`labelpond worker`"""

import socket

import click

from labelpond_web.cli.site import open_site, slots_option


@click.command("worker")
@slots_option
@click.option("--check", is_flag=True, help="Only fail if this machine has no live worker.")
def command(slots: int | None, check: bool) -> None:
    """Work for a server that has the same DATABASE_URL, REDIS_URL and LABELPOND_HOME."""
    open_site(migrated=check)  # a worker may start before its server
    from labelpond_web.jobs import supervisor
    from labelpond_web.jobs.models import Worker

    if not check:
        supervisor.supervise(
            supervisor.workers(slots), lambda: click.echo("Ctrl-C stops the work.")
        )
    elif not Worker.alive().filter(host=socket.gethostname()).exists():
        raise click.ClickException("No worker is running on this machine.")
