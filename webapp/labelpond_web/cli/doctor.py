"""The command `labelpond doctor`."""

import click

from labelpond_web.startup import load_site

COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command("doctor")
def command() -> None:
    """Check the database, storage, broker, workers and weights. Exits with 1 on a problem."""
    load_site()
    from labelpond_web.operations.doctor import Health, examine

    is_well = True
    for part, diagnosis in examine():
        health = click.style(f"{diagnosis.health:<8}", fg=COLOURS[diagnosis.health])
        click.echo(f"{health}{part}: {diagnosis.text}")
        is_well &= diagnosis.health != Health.PROBLEM
    if not is_well:
        raise SystemExit(1)
