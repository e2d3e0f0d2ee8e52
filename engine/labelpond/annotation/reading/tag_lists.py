"""Cutting cells into tags."""

import re
from collections import Counter
from collections.abc import Set

from labelpond.annotation.spelling import folded, tidied

# Where one cell holds two of them, the earlier separates and the later belongs to a tag.
SEPARATORS = "|;\t,"
MARKS = {"bars": "|", "semicolons": ";", "tabs": "\t", "commas": ",", "spaces": " "}
LIST_LITERAL = re.compile(r"\[.*\]|\{.*\}", re.DOTALL)
QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")


def cut_cells(
    cells: Set[str], known: Set[str], separator: str, may_be_lists: bool, headed_as_lists: bool
) -> tuple[dict[str, tuple[str, ...]], str, str]:
    """Each cell's tags, the separator's name and a sentence about it.

    `known` holds folded training concepts.
    """
    text = {cell: _without_brackets(cell) for cell in cells}
    spaced = {folded(cell) for cell in cells if " " in cell}
    if separator != "auto":
        marks, known = MARKS.get(separator, ""), frozenset()
    elif not (marks := _separators(set(text.values()))) and spaced and may_be_lists:
        marks = " " if _spaces_separate(cells, known, headed_as_lists) else ""
    names = [name for mark in marks for name in MARKS if MARKS[name] == mark]
    reading = "separated by " + " or ".join(names) if marks else "one to a cell"
    if spaced and not marks.strip():
        reading += f", so {min(spaced)!r} is {'several tags' if marks else 'one tag'}"
    pattern = re.compile(f"[{marks}\r\n]")

    def cut(cell: str) -> tuple[str, ...]:
        pieces = [cell] if folded(cell) in known else pattern.split(text[cell])
        return tuple(filter(None, map(tidied, pieces)))

    return {cell: cut(cell) for cell in cells}, (*names, "none")[0], reading


def _without_brackets(cell: str) -> str:
    """`['sky', 'sea']`, as pandas saves a list, becomes `sky|sea|`."""
    if not LIST_LITERAL.fullmatch(cell):
        return cell
    quoted = QUOTED.findall(cell)
    return "".join(f"{single or double}|" for single, double in quoted) or cell[1:-1]


def _separators(cells: Set[str]) -> str:
    marks = ""
    for mark in SEPARATORS:
        holders = [cell for cell in cells if mark in cell]
        stronger = {cell for cell in cells if any(other in cell for other in marks)}
        # A stray semicolon must not glue every comma-separated list together.
        if holders and (stronger.isdisjoint(holders) or 2 * len(stronger) < len(holders)):
            marks += mark
    return marks


def _spaces_separate(cells: Set[str], known: Set[str], headed_as_lists: bool) -> bool:
    """Tags recombine from photo to photo; the words of a name such as `polar bear` mostly don't."""
    phrases = [phrase.split() for phrase in set(map(folded, cells)) - known]
    words = [word for phrase in phrases if len(phrase) > 1 for word in phrase]
    alone = known | {phrase[0] for phrase in phrases if len(phrase) == 1}
    uses = Counter(words)
    recurring = sum(uses[word] > 1 or word in alone for word in words)
    return recurring > len(words) / 2 and (headed_as_lists or not alone.isdisjoint(words))
