"""How the commands report what they left out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

from labelpond.errors import Problem

PROBLEMS_SHOWN = 20


def warn_of(problems: Sequence[Problem]) -> None:
    for problem in problems[:PROBLEMS_SHOWN]:
        click.echo(str(problem), err=True)
    if len(problems) > PROBLEMS_SHOWN:
        click.echo(f"... and {len(problems) - PROBLEMS_SHOWN} more problems.", err=True)


def case_remarks(outcomes: Sequence[Any]) -> list[Problem]:
    """Name each failure, and then each note once. An outcome has a case, an error and notes."""
    failures = [Problem(outcome.case, outcome.error) for outcome in outcomes if outcome.error]
    counts = Counter(note for outcome in outcomes for note in outcome.notes)
    notes = {
        note: Problem(outcome.case if counts[note] == 1 else f"{counts[note]} cases", note)
        for outcome in outcomes
        for note in outcome.notes
    }
    return [*failures, *notes.values()]
