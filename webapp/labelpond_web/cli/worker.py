"""The command `labelpond worker`."""

import socket

import click

from labelpond_web.cli.site import open_for_server, open_site, slots_option
from labelpond_web.operations import sqlite
from labelpond_web.startup import load_site
from labelpond_web.write_ahead_log import checkpoint


@click.command("worker")
@slots_option
@click.option("--check", is_flag=True, help="Only fail if this machine has no live worker.")
def command(slots: int | None, check: bool) -> None:
    """Work for a server that has the same DATABASE_URL, REDIS_URL and LABELPOND_HOME."""
    if check:
        _check()
    else:
        _work(slots)


def _work(slots: int | None) -> None:
    load_site()
    from labelpond_web.jobs import supervisor
    from labelpond_web.operations import installation

    sqlite.check_servers_machine()
    open_for_server(installation.check)  # its server may not have migrated the database yet
    workers = supervisor.workers(slots, leave_rest_to_others=True)
    supervisor.supervise(workers, lambda: click.echo("Ctrl-C stops the work."))
    checkpoint()


def _check() -> None:
    open_site()
    from labelpond_web.jobs.models import Worker

    if not Worker.alive().filter(host=socket.gethostname()).exists():
        raise click.ClickException("No worker is running on this machine.")
