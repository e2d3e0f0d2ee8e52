"""The rows of "datasets/regions.html", in which users name label values and regions."""

import re
from collections.abc import Iterable, Sequence

from django.http import QueryDict

from labelpond.errors import InputError

SPARE_ROWS = 2
MOST_SUGGESTED = 12


def region_rows(
    posted: QueryDict, regions: Sequence[tuple[str, list[int]]], values: Iterable[int]
) -> list[tuple[str, str]]:
    """What was typed or else saved, with a row for each label value that has no name yet."""
    if "region-name" in posted:
        return _pairs(posted)
    rows = [(name, ", ".join(map(str, labels))) for name, labels in regions]
    named = {text for _, text in rows}
    unnamed = [("", str(value)) for value in values if str(value) not in named]
    return rows + unnamed[:MOST_SUGGESTED] + [("", "")] * SPARE_ROWS


def posted_regions(posted: QueryDict) -> list[tuple[str, list[int]]]:
    return [(name.strip(), _values(name, text)) for name, text in _pairs(posted) if name.strip()]


def _pairs(posted: QueryDict) -> list[tuple[str, str]]:
    return list(zip(posted.getlist("region-name"), posted.getlist("region-values"), strict=False))


def _values(name: str, text: str) -> list[int]:
    if not re.fullmatch(r"(\s*[0-9]{1,5}(?![0-9])[\s,;+]*+)+", text):
        raise InputError(f"Give the label values of “{name}” as whole numbers, such as 1, 4.")
    return sorted(set(map(int, re.findall("[0-9]+", text))))
