"""YOLO: a text file for each photo, with a class number and a box or outline on each line."""

import re
from collections.abc import Iterator
from pathlib import Path

from labelpond.annotation.reading.formats.candidates import LabelCandidates, by_folder, stem_of
from labelpond.annotation.reading.formats.name_lists import name_lists_near
from labelpond.annotation.reading.headings import PARTS
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.text import read_text
from labelpond.errors import InputError

OBJECT = re.compile(r"(\d{1,9})(?:\.0*)?(?:[\s,;]+[-+]?[\d.][-+\d.eE]*){4,}[\s,;]*")
CLASS_LIST = re.compile(r"classes\.txt|data(set)?\.ya?ml|.*\.names", re.IGNORECASE)
SAMPLED_FILES = 50


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    for folder, texts in by_folder(candidates.ending(".txt")).items():
        sample = texts[:: 1 + len(texts) // SAMPLED_FILES]
        filled = (name for name in sample if _holds_objects(candidates.folder / name))
        if not (first := next(filled, None)):
            continue
        source, classes = next(
            name_lists_near(candidates.folder / folder, candidates.name_lists), (None, {})
        )
        class_lists = [path for path in candidates.name_lists if CLASS_LIST.fullmatch(path.name)]
        if class_lists and not source:
            raise InputError(f"{class_lists[0].name}: The classes' names cannot be read from it.")
        entries = []
        for name in texts:
            stem = stem_of(name)
            is_other = candidates.folder / name in candidates.name_lists or stem.lower() in PARTS
            if name == first or not is_other or candidates.index.has(stem):
                with candidates.taking(name) as path:
                    entries.append((name, Entry(0, stem, _tags(path, classes))))
        names = f"names from {source.name}" if source else "numbers, since no file names them"
        yield from candidates.sheets_by_folder(entries, f"Read as YOLO, with the classes' {names}.")


def _holds_objects(path: Path) -> bool:
    """Tell whether the file lists objects.

    Their fractions set them apart from a matrix of 0 and 1.
    """
    try:
        lines = read_text(path).splitlines() if path.stat().st_size < 1 << 22 else []
    except (InputError, OSError):
        return False
    first = next(filter(None, map(str.strip, lines)), "")
    return bool(OBJECT.fullmatch(first) and "." in first)


def _tags(path: Path, classes: dict[int, str]) -> tuple[str, ...]:
    tags: dict[str, None] = {}
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), start=1):
        if not line:
            continue
        if not (found := OBJECT.fullmatch(line)):
            raise InputError(f"Line {number} is not a class number followed by a box.")
        if classes and int(found[1]) not in classes:
            raise InputError(f"Line {number} has class {found[1]}, which has no name.")
        tags[classes.get(int(found[1]), found[1])] = None
    return tuple(tags)
