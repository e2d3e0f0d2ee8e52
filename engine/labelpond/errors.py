"""How the engine reports bad input."""

from collections.abc import Sequence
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

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


def because_of(message: str, problems: Sequence[Problem]) -> InputError:
    """Return an error with the message, followed by the first of the problems if there is one."""
    return InputError(f"{message} {problems[0]}" if problems else message)
