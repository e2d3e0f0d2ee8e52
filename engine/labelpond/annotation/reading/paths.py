"""Tags that are paths in a tree of concepts, such as `animal|bird|crane`."""

import re

from labelpond.annotation.concepts import ConceptPath
from labelpond.annotation.spelling import check_tag_length
from labelpond.errors import InputError

LEVEL = re.compile(r"(?<=[^|\s])\s*\|\s*(?=[^|\s])")  # not the bar of `:|` or `|_|`
MOST_LEVELS = 30


def path_of(tag: str) -> ConceptPath:
    return tuple(LEVEL.split(tag)) if "|" in tag else (tag,)


def check_path(tag: str) -> None:
    path = path_of(tag)
    if len(path) > MOST_LEVELS:
        found = f"The tag “{tag[:30]}…” has {len(path):,} levels"
        raise InputError(f"{found}; the limit is {MOST_LEVELS}.")
    for name in path:
        check_tag_length(name)
