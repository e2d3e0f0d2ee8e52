"""docs/benchmarks.md shows each suite as its docstring and its table. This renews them."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path

MANUAL = Path(__file__).parents[1] / "docs/benchmarks.md"


def record(name: str, method: str, figures: Iterable[tuple[str, str]]) -> None:
    """The heading above the suite's paragraph, and any remarks below its table, stay."""
    rows = [f"| {title} | {measured} |" for title, measured in figures]
    table = "\n".join(["| | Measured |", "|---|---|", *rows])
    paragraph = textwrap.fill(f"`{name}`: {' '.join(method.split())}", 100, break_on_hyphens=False)
    section = re.compile(rf"^`{name}`: (.+\n)+\n(\|.+\n)+", re.MULTILINE)
    text, found = section.subn(lambda _: f"{paragraph}\n\n{table}\n", MANUAL.read_text())
    MANUAL.write_text(text if found else f"{text}\n{paragraph}\n\n{table}\n")
