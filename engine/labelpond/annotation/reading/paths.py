"""Tags that are paths in a tree of concepts, such as `animal|bird|crane`."""

import re

from labelpond.annotation.concepts import ConceptPath
from labelpond.annotation.spelling import check_tag_length
from labelpond.errors import InputError

LEVEL = re.compile(r"(?<=[^|\s])\s*\|\s*(?=[^|\s])")  # not the bar of `:|` or `|_|`
DEEPEST = 30


def path_of(tag: str) -> ConceptPath:
    return tuple(LEVEL.split(tag)) if "|" in tag else (tag,)


def check_path(tag: str) -> None:
    path = path_of(tag)
    if len(path) > DEEPEST:
        raise InputError(f"The tag “{tag[:30]}…” has {len(path):,} levels; the limit is {DEEPEST}.")
    for name in path:
        check_tag_length(name)
