"""Telling which marks separate the tags in a table's cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Set

from labelpond.annotation.spelling import folded

COMMAS, SEMICOLONS, BARS, SPACES = ",\uff0c\u3001", ";\uff1b", "|", " "  # with full-width forms
ANY_MARK = re.compile(f"[{COMMAS}{SEMICOLONS}{BARS}]")
# A face, such as `;d`, `:|` or `;_;`, stands between spaces or commas and has one letter at most.
FACE = re.compile(r"(?<![^\s,])(?:[^\w\s,]*[;|][^\s,][^\w\s,]*|[^\w\s,;|]+[;|])(?![^\s,])")
STRAY_SHARE = 1 / 3  # of the cells that spaces separate


def find_separators(cells: Set[str], known: Set[str], spaces_are_likely: bool | None) -> list[str]:
    """List the marks that separate tags. `spaces_are_likely` is None to rule spaces out."""
    cells = {FACE.sub("face", cell) if ";" in cell or "|" in cell else cell for cell in cells}
    if any(cell.endswith(BARS) for cell in cells):  # which is how users say that bars do
        return [BARS]
    marked = set(filter(ANY_MARK.search, cells))
    spaced = {cell for cell in cells - marked if " " in cell}
    kinds = _marks(cells, marked) if marked else []
    if spaces_are_likely is None or not spaced or len(marked) > STRAY_SHARE * len(spaced):
        return kinds
    are_lists = _spaces_separate(cells - marked, known, spaces_are_likely)
    return [SPACES, *kinds] if are_lists else kinds


def cutter(kinds: Iterable[str]) -> re.Pattern[str]:
    """Make a pattern that finds the tags between these marks. A face stays whole."""
    marks = "".join(kinds) + "\n"
    return re.compile(rf" *({FACE.pattern}(?= *(?:[{marks}]|$))|[^{marks}]+)")


def _marks(cells: Set[str], marked: Set[str]) -> list[str]:
    commas, semicolons, bars = (_holding(marked, kind) for kind in (COMMAS, SEMICOLONS, BARS))
    kinds = []
    if semicolons and not _is_part_of_tags(cells, SEMICOLONS, BARS):
        kinds.append(SEMICOLONS)
    stronger = SEMICOLONS if kinds and len(semicolons) >= len(bars) else BARS
    if commas and not _is_part_of_tags(cells, COMMAS, stronger):
        kinds.append(COMMAS)
    is_stray = kinds == [SEMICOLONS] and len(semicolons) == 1 < len(bars)
    if bars and (not kinds or is_stray or not _are_trees(cells, "".join(kinds))):
        kinds.insert(0, BARS)
    return kinds


def _holding(cells: Set[str], kind: str) -> set[str]:
    return set(filter(re.compile(f"[{kind}]").search, cells))


def _is_part_of_tags(cells: Set[str], kind: str, stronger: str) -> bool:
    """Tell the comma of `Paris, France|sky` from that of `animal|cat,sky`."""
    own, others = _holding(cells, kind), _holding(cells, stronger)
    if own.isdisjoint(others) or len(own) > 2 * len(others):
        return False
    # What follows a separator is a tag, and so comes first in some other cell.
    first = {folded(ANY_MARK.split(cell, maxsplit=1)[0]) for cell in cells}
    after_own, after_others = _following(own, kind) & first, _following(others, stronger) & first
    if len(after_own) != len(after_others):
        return len(after_own) < len(after_others)
    return kind == COMMAS and 2 * sum(", " in cell for cell in own) > len(own)  # as in prose


def _following(cells: Set[str], kind: str) -> set[str]:
    pattern = re.compile(f"[{kind}]([^{COMMAS}{SEMICOLONS}{BARS}]+)")
    return set(map(folded, {text for cell in cells for text in pattern.findall(cell)}))


def _are_trees(cells: Set[str], marks: str) -> bool:
    """Tell whether bars mark a tree's levels.

    In a tree, a name mostly has one parent. In a list, tags follow any other, or none.
    """
    parents, children = defaultdict(set), []
    for cell in cells:
        for piece in re.split(f"[{marks}]", cell.lower()):
            names = [name.strip() for name in piece.split(BARS)]
            children += names[1:]
            for parent, name in zip(["", *names], names, strict=False):
                parents[name].add(parent)
    return 2 * sum(len(parents[name]) == 1 for name in children) > len(children)


def _spaces_separate(cells: Set[str], known: Set[str], are_likely: bool) -> bool:
    """Tell whether spaces separate tags.

    Tags recombine from photo to photo, and the words of a name such as `polar bear` mostly do not.
    """
    phrases = [phrase.split() for phrase in set(map(folded, cells)) - known]
    words = [word for phrase in phrases if len(phrase) > 1 for word in phrase]
    alone = known | {phrase[0] for phrase in phrases if len(phrase) == 1}
    uses = Counter(words)
    recurring = sum(uses[word] > 1 or word in alone for word in words)
    return recurring > len(words) / 2 and (are_likely or not alone.isdisjoint(words))
