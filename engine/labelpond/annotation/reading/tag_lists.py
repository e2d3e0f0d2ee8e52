"""Cutting cells into tags, and joining tags into cells."""

import json
import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cache

from labelpond.annotation.reading.headings import MISSING
from labelpond.annotation.reading.literals import LITERAL, tags_in_literal
from labelpond.annotation.reading.separators import (
    BARS,
    COMMAS,
    SEMICOLONS,
    SPACES,
    cutter,
    find_separators,
)
from labelpond.annotation.spelling import folded, tidied

SEPARATORS = {"bars": BARS, "semicolons": SEMICOLONS, "commas": COMMAS, "spaces": SPACES}
BREAKS = re.compile(r"[\t\r\n]+")  # which always separate tags
NUMBER = re.compile(r"[-+]?[\d.]+")
GRAMMAR = {"a", "an", "the", "is", "are", "with", "and", "in", "on", "of", "at"}  # of captions


@dataclass(frozen=True)
class CutCells:
    tags: dict[str, tuple[str, ...]]  # of each cell
    separator: str  # its name
    description: str  # part of a sentence


def cut_cells(
    cells: Set[str],
    separator: str = "auto",
    known: Set[str] = frozenset(),
    spaces_are_likely: bool | None = True,
) -> CutCells:
    """Cut all the cells in one way. `known` holds folded concepts, which are never cut.

    Spaces need less evidence if they are likely to separate tags, and None rules them out.
    """
    tags = {cell: listed for cell in cells if (listed := tags_in_literal(cell)) is not None}
    has_literals = any(tags.values())
    lines = {cell: BREAKS.split(_without_brackets(cell)) for cell in cells - tags.keys()}
    texts = {line.strip() for own in lines.values() for line in own}
    if separator != "auto":
        kinds, known = [SEPARATORS.get(separator, "")], frozenset()
    else:
        kinds = find_separators(texts, known, None if has_literals else spaces_are_likely)
    pattern, tidy = cutter(kinds), cache(tidied)  # so that each tag is also held only once
    for cell, own in lines.items():
        pieces = [cell] if known and folded(cell) in known else pattern.findall("\n".join(own))
        tags[cell] = tuple(tag for tag in map(tidy, pieces) if tag and tag not in MISSING)
    names = [name for kind in kinds for name, marks in SEPARATORS.items() if marks == kind]
    return CutCells(tags, (*names, "none")[0], _describe(names, texts, has_literals))


def are_sentences(texts: Iterable[str]) -> bool:
    """Tell whether most of these are captions, or rows of numbers such as boxes, and not tags."""
    verdicts = [_is_sentence(text) for text in texts if text.strip()]
    return 2 * sum(verdicts) > len(verdicts)


def as_cell(tags: Sequence[str]) -> str:
    """Join tags with commas or, where that would not read back, as a JSON list."""
    text = ", ".join(tags)
    has_own_commas = sum(map(text.count, COMMAS)) > max(0, len(tags) - 1)
    if has_own_commas or LITERAL.fullmatch(text) or not MISSING.isdisjoint(tags):
        return json.dumps(list(tags), ensure_ascii=False)
    return text


def _is_sentence(text: str) -> bool:
    phrases = [phrase.split() for phrase in re.split(f"[{COMMAS}{SEMICOLONS}{BARS}\n]", text)]
    words = [word for phrase in phrases for word in phrase]
    if sum(map(bool, map(NUMBER.fullmatch, words))) >= max(4, len(words) / 2):
        return True
    return any(len(own) > 3 and not GRAMMAR.isdisjoint(map(str.lower, own)) for own in phrases[:1])


def _without_brackets(cell: str) -> str:
    return cell[1:-1] if LITERAL.fullmatch(cell) else cell


def _describe(separators: list[str], texts: Set[str], has_literals: bool) -> str:
    if separators:
        reading = "separated by " + " or ".join(separators)
    else:
        reading = "as the lists that they are written in" if has_literals else "one to a cell"
    spaced = [text for text in texts if " " in text]
    if spaced and separators[:1] in ([], ["spaces"]):
        reading += f", so {min(spaced)[:60]!r} is {'several tags' if separators else 'one tag'}"
    nested = [text for text in texts if re.search(r"\w\|\w", text)]
    if nested and "bars" not in separators:
        reading += f", with a bar for each level of a tree, as in {min(nested)[:60]!r}"
    return reading
