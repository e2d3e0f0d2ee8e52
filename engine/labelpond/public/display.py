"""Progress and results, as a terminal or a notebook shows them."""

import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape

from rich import progress as bars
from rich.console import Console

from labelpond.errors import InputWarning, Problem
from labelpond.progress import Progress, Stages, unwatched

SECONDS_BETWEEN_UPDATES = 0.2


@contextmanager
def progress_bars(is_shown: bool = True) -> Iterator[Stages]:
    """Yield a function that starts a named bar. Only a terminal or a notebook shows them."""
    console = Console(stderr=True)
    if is_shown and console.is_jupyter:
        with _notebook_bar() as stages:
            yield stages
    elif is_shown and console.is_terminal:
        with bars.Progress(console=console, transient=True) as display:

            def start(stage: str) -> Progress:
                task = display.add_task(stage, total=1)
                return lambda share: display.update(task, completed=share)

            yield start
    else:
        yield unwatched


@contextmanager
def _notebook_bar() -> Iterator[Stages]:
    """Show a progress bar in a notebook, without the ipywidgets that Rich's bars need there."""
    from IPython.display import HTML, display

    handle, shown_at = display(HTML(""), display_id=True), 0.0

    def start(stage: str) -> Progress:
        def show(share: float) -> None:
            nonlocal shown_at
            if time.monotonic() - shown_at > SECONDS_BETWEEN_UPDATES:
                shown_at = time.monotonic()
                handle.update(HTML(f'<progress value="{share:.3f}"></progress> {escape(stage)}'))

        show(0)
        return show

    try:
        yield start
    finally:
        handle.update(HTML(""))


def warn_of(problems: Sequence[Problem]) -> None:
    """Warn, at the user's own call, that some of the input was left out."""
    if problems:
        more = f" The result names {len(problems) - 1:,} more problems." if problems[1:] else ""
        warnings.warn(f"{problems[0]}{more}", InputWarning, stacklevel=3)


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def row(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row(cells, "td") for cells in rows)
    return f"<p>{escape(caption)}</p><table>{row(header, 'th')}{body}</table>" if body else ""


def html_notes(notes: Iterable[str]) -> str:
    return "".join(f"<p>{escape(note)}</p>" for note in notes)
