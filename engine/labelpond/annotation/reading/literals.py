"""Tags in JSON values, and in cells that hold a list as JSON or Python writes it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from labelpond.annotation.concepts import PATH_SEPARATOR
from labelpond.annotation.spelling import tidied
from labelpond.errors import InputError

LITERAL = re.compile(r"\[.*\]|\{.*\}", re.DOTALL)
QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
# Label Studio's `choices` and `rectanglelabels`, and the objects of FiftyOne and Hugging Face.
TAG_KEY = re.compile(r"[a-z]*labels|choices|label|category|categories|name")


def tags_in_literal(cell: str) -> tuple[str, ...] | None:
    """Read `["sky", "sea"]` or `['sky' 'sea']`. Give None for any other cell, such as `[sky]`."""
    if not LITERAL.fullmatch(cell):
        return None
    try:
        return tags_in_json(json.loads(tidied(cell)))
    except ValueError as error:
        if re.search(r'{\s*"[^"]*"\s*:', cell):
            raise InputError(f"The cell {cell[:40]!r} is not valid JSON.") from error
        quoted = [single or double for single, double in QUOTED.findall(cell)]
        return tags_in_json(quoted) if quoted else None


def tags_in_json(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(tidied, _names(value)))))


def _names(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _names(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key == "taxonomy" and isinstance(item, list):
                yield from (PATH_SEPARATOR.join(_names(path)) for path in item)
            elif TAG_KEY.fullmatch(key):
                yield from _names(item)
    elif isinstance(value, str | int):
        yield str(value)
