"""Matching the names in a label file to photos."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from urllib.parse import unquote

from labelpond.annotation.reading.photos import has_photo_suffix
from labelpond.annotation.reading.raw import has_raw_suffix
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError, Problem

ABSOLUTE = re.compile(r"/|~/|\.\./|[a-z]+:/")
SLASHES = re.compile(r"[\\/]+")
ADDRESS = re.compile(r"(\w\w+:)?/")
LOCAL_FILES = "/data/local-files/?d="  # how Label Studio names a file on its own disk
UPLOAD_PREFIX = re.compile(r"(?:.*/)?[0-9a-f]{8}-(?=[^/]+$)")  # which Label Studio adds
NOT_IN_UPLOADS = re.compile(r"[^-\w.]")  # which it drops, after turning spaces into underscores
SPREADSHEET_NUMBER = re.compile(r"\d{1,20}(?:[.,]\d{1,20})?E\+\d\d|\d{1,20}[.,]0{1,9}")


@dataclass(frozen=True)
class MatchedSheet:
    sheet: Sheet
    entries: list[tuple[int, Entry]]  # each with its photo's row
    problems: list[Problem]


@dataclass(frozen=True, eq=False)
class LabelSource:
    matched: MatchedSheet
    part: str | None  # of the rows that do not give their own

    @property
    def name(self) -> str:
        return self.matched.sheet.name

    @property
    def rows(self) -> set[int]:
        return {row for row, _ in self.matched.entries}


class PhotoIndex:
    def __init__(self, photos: Sequence[str], elsewhere: Set[str] = frozenset()) -> None:
        """Index the photos by their paths.

        Photos that are `elsewhere` match a name only if none of the others does.
        """
        self.photos, self._elsewhere = photos, elsewhere
        self._by_path: dict[str, list[int]] = defaultdict(list)
        self._by_ending: dict[str, list[int]] = defaultdict(list)
        for row, photo in enumerate(photos):
            path = _key(photo)
            for spelling in (path, path.rpartition(".")[0]) if has_photo_suffix(path) else (path,):
                self._by_path[spelling].append(row)
                for ending in _endings(spelling):
                    self._by_ending[ending].append(row)

    def could_name_photo(self, text: str) -> bool:
        if has_photo_suffix(text) or self.has(text):
            return True
        if SPREADSHEET_NUMBER.fullmatch(text):
            return self.has(str(int(_number(text))))
        return "?" in text and has_photo_suffix(text.partition("?")[0])

    def has(self, text: str) -> bool:
        return _key(text).rpartition("/")[2] in self._by_ending

    def match(self, sheet: Sheet, folders: Sequence[str] = ()) -> MatchedSheet:
        """Match a sheet's names with photos.

        Names are tried inside `folders`, then from the root, then as the end of a path.
        """
        prefixes = [_key(folder) + "/" for folder in folders]
        names = {entry.photo for entry in sheet.entries}
        found = {name: self._find_any(name, prefixes, sheet.from_elsewhere) for name in names}
        # Leading folders that the photos lack are dropped, but only the table's usual ones.
        dropped = Counter(prefix for prefix, rows in found.values() if rows)
        usual = min(dropped, key=lambda prefix: (-dropped[prefix], prefix), default="")
        entries, problems = [], {}
        for entry in sheet.entries:
            prefix, rows = found[entry.photo]
            rows = rows if prefix in ("", usual) else []
            if len(rows) == 1:
                entries.append((rows[0], entry))
            elif (key := entry.photo or entry.line) not in problems:
                problems[key] = self._problem(sheet, entry, rows)
        if not entries:
            first = next(iter(problems.values()), Problem(sheet.name, "It is empty."))
            raise InputError(f"No row matches one photo. {first.path!r}: {first.reason}")
        return MatchedSheet(sheet, entries, list(problems.values()))

    def _find_any(self, name: str, prefixes: list[str], is_foreign: bool) -> tuple[str, list[int]]:
        for spelling in _spellings(name):
            dropped, rows = self._find(spelling, prefixes, is_foreign)
            if rows:
                return dropped, rows
        if prefix := UPLOAD_PREFIX.match(uploaded := _key(unquote(name))):
            return "", self._by_uploaded_name.get(uploaded[prefix.end() :], [])
        return "", []

    @cached_property
    def _by_uploaded_name(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, photo in enumerate(self.photos):
            name = _key(photo).rpartition("/")[2]
            for spelling in {name, NOT_IN_UPLOADS.sub("", name.replace(" ", "_"))}:
                rows[spelling].append(row)
        return rows

    def _find(self, name: str, prefixes: list[str], from_elsewhere: bool) -> tuple[str, list[int]]:
        """Give the leading folders that had to be dropped, and the photos that the rest names."""
        key = _key(name)
        places = [self._by_path.get(prefix + key, []) for prefix in (*prefixes, "")]
        places.append(self._by_ending.get(key, []))
        if self._elsewhere:
            own = [[r for r in rows if self.photos[r] not in self._elsewhere] for rows in places]
            # A whole path is evidence for the photo that has it, wherever that is.
            exact = places[:-1] if "/" in key else []
            places = own[:-1] + exact + own[-1:] + places
        if rows := next(filter(None, places), None):
            if len(rows) == 2:  # perhaps twins that differ in letter case alone
                twins = len({_key(self.photos[row]) for row in rows}) == 1
                rows = [row for row in rows if twins and self.photos[row].endswith(name)] or rows
            return "", rows
        index = self._by_ending if from_elsewhere or ABSOLUTE.match(key) else self._by_path
        found = ((key.removesuffix(end), index[end]) for end in _endings(key) if end in index)
        return next(found, ("", []))

    def _problem(self, sheet: Sheet, entry: Entry, rows: list[int]) -> Problem:
        place = f"Line {entry.line} of {sheet.name}" if entry.line else f"Its entry in {sheet.name}"
        if not entry.photo:
            return Problem(sheet.name, f"{place} names no photo.")
        if not rows and "E+" in entry.photo and SPREADSHEET_NUMBER.fullmatch(entry.photo):
            reason = f"{place} has an id that a spreadsheet rounded. Save that column as text."
            return Problem(entry.photo, reason)
        if not rows:
            return Problem(entry.photo, f"{place} matches no photo.")
        examples = " and ".join(self.photos[row] for row in rows[:2])
        return Problem(entry.photo, f"{place} could mean {len(rows):,} photos, such as {examples}.")


def _spellings(name: str) -> Iterator[str]:
    """Yield a name, and then what it was before a server or a spreadsheet rewrote it."""
    yield (name := name.replace(LOCAL_FILES, "/"))
    if ADDRESS.match(name):
        yield unquote(name.partition("?")[0])
    if has_raw_suffix(name):  # the JPEG of the same shot stands for it
        yield name.rpartition(".")[0]
    if SPREADSHEET_NUMBER.fullmatch(name):
        number = _number(name)
        if number == int(number) and int(number.as_tuple().exponent) <= 0:  # no digit was lost
            yield str(int(number))


def _number(text: str) -> Decimal:
    return Decimal(text.replace(",", "."))


def _key(name: str) -> str:
    return SLASHES.sub("/", folded(name)).removeprefix("./")


def _endings(path: str) -> Iterator[str]:
    """Yield `a/b/c`, then `b/c`, then `c`."""
    while path:
        yield path
        path = path.partition("/")[2]
