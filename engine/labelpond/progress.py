"""How long stages report progress."""

from collections.abc import Callable

# Called with the share done, 0 to 1. It may raise to cancel, so call it at least once a second.
Progress = Callable[[float], None]


def unreported(share: float) -> None:
    """Ignore the progress of work that nobody watches."""


def between(progress: Progress, start: float, end: float) -> Progress:
    """Return the progress of a part that takes the whole from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


# Starts a named stage of a whole pipeline, and returns that stage's progress.
Stages = Callable[[str], Progress]


def unwatched(stage: str) -> Progress:
    return unreported
