"""The command `labelpond serve`."""

import os
import socket

import click
from django.conf import settings

from labelpond.errors import InputError
from labelpond_web.cli.site import open_for_server, slots_option
from labelpond_web.operations import marks
from labelpond_web.startup import load_site
from labelpond_web.write_ahead_log import checkpoint

EVERYWHERE = ("0.0.0.0", "::")


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--worker/--no-worker", default=True, help="Whether to do the work on this machine.")
@slots_option
def command(host: str, port: int, worker: bool, slots: int | None) -> None:
    """Migrate the database, then run the web server and its workers until Ctrl-C."""
    listener = _listen(host, port)
    name = "localhost" if host in EVERYWHERE else f"[{host}]" if ":" in host else host
    _answer_to(name, everywhere=host in EVERYWHERE)
    load_site()
    setup = open_for_server(_prepare)
    from labelpond_web.jobs import supervisor

    address = settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}"
    marks.write(marks.ADDRESS, address)
    marks.write(marks.HOST, socket.gethostname())

    def announce() -> None:
        click.echo(f"Labelpond is at {address}/ (Ctrl-C stops it). Its data is in {settings.HOME}")
        if setup:
            click.echo(f"Create the owner's account with this one-time link:\n{address}{setup}")

    services = [supervisor.web_server(listener), *(supervisor.workers(slots) if worker else [])]
    supervisor.supervise(services, announce)
    checkpoint()


def _prepare() -> str | None:
    """Return the path that creates the first account, until there is one."""
    from labelpond_web.operations import database, installation
    from labelpond_web.projects.accounts import setup_path

    installation.check(may_be_new=True)
    database.migrate()
    installation.claim()
    return setup_path()


def _answer_to(name: str, *, everywhere: bool) -> None:
    """Allow this host name, through the environment, which the web server inherits."""
    further = os.environ.get("LABELPOND_ALLOWED_HOSTS", "")
    any_name = everywhere and not (further or os.environ.get("LABELPOND_URL"))
    os.environ["LABELPOND_ALLOWED_HOSTS"] = "*" if any_name else f"{name},{further}"


def _listen(host: str, port: int) -> socket.socket:
    """Bind here, so that a taken port is one clear line and early requests wait their turn."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error
