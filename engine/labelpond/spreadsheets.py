"""Writing CSV that is safe to open in a spreadsheet."""

import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from pydantic_core import to_json

# Apostrophes count too, so that `unescaped` can tell ours from the user's.
FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_csv(target: Path | TextIO, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a CSV file.

    Floats are exact and None is empty. Text that would run as a formula gets an apostrophe.
    """
    if isinstance(target, Path):
        with target.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            write_csv(file, header, rows)
    else:
        for row in chain([header], rows):
            target.write(_line(list(row)) + "\n")


def unescaped(cell: str) -> str:
    """Return the text that `write_csv` was given."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _line(row: list[Any]) -> str:
    numbers = row[1:]
    types = set(map(type, numbers))
    if types and types <= {np.float32, np.float64}:
        numbers = np.array(numbers).tolist()
    elif not types or not types <= {float, int}:
        return ",".join(map(_cell, row))
    # A name and then numbers, as in a score matrix: this is many times quicker than `repr`.
    return f"{_cell(row[0])},{to_json(numbers).decode()[1:-1]}"


def _cell(value: Any) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None:
        return ""
    if isinstance(value, int | float):
        return to_json(value).decode()
    text = f"'{value}" if FORMULA.match(str(value)) else str(value)
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text
