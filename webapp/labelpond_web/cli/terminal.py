"""How the commands report what they left out."""

from collections.abc import Sequence

import click

from labelpond.errors import Problem

PROBLEMS_SHOWN = 20


def warn_of(problems: Sequence[Problem]) -> None:
    for problem in problems[:PROBLEMS_SHOWN]:
        click.echo(f"{problem.path}: {problem.reason}", err=True)
    if len(problems) > PROBLEMS_SHOWN:
        click.echo(f"... and {len(problems) - PROBLEMS_SHOWN} more problems.", err=True)
