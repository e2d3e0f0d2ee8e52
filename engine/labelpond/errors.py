"""How the engine reports bad input."""

from dataclasses import dataclass


class InputError(Exception):
    """The user's files or parameters are at fault. The message is one line, written for them."""


class InputWarning(UserWarning):
    """Some of the user's input was left out, and the rest went ahead."""


@dataclass(frozen=True)
class Problem:
    """One file or case that was left out, while the rest went ahead."""

    path: str
    reason: str
