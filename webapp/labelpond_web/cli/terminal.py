"""What the commands show while they work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click
from rich import progress as bars
from rich.console import Console

from labelpond.errors import Problem
from labelpond.progress import Progress

PROBLEMS_SHOWN = 20


@contextmanager
def stage_bars() -> Iterator[Callable[[str], Progress]]:
    """Yields a function that starts a named progress bar. Silent unless stderr is a terminal."""
    console = Console(stderr=True)
    with bars.Progress(console=console, transient=True, disable=not console.is_terminal) as display:

        def start(stage: str) -> Progress:
            task = display.add_task(stage, total=1)
            return lambda share: display.update(task, completed=share)

        yield start


def warn_of(problems: Sequence[Problem]) -> None:
    for problem in problems[:PROBLEMS_SHOWN]:
        click.echo(f"{problem.path}: {problem.reason}", err=True)
    if len(problems) > PROBLEMS_SHOWN:
        click.echo(f"... and {len(problems) - PROBLEMS_SHOWN} more problems.", err=True)
