"""Finding the label tables among an upload's files."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from posixpath import dirname

from labelpond.annotation.reading.cells import read_pages
from labelpond.annotation.reading.formats.candidates import LabelCandidates, by_folder, stem_of
from labelpond.annotation.reading.headings import PARTS, part_named
from labelpond.annotation.reading.sheet import Sheet
from labelpond.annotation.reading.tables import Hints, read_table
from labelpond.annotation.reading.text import encoding_notes
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError, Problem

SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm")
MOST_TEXTS = 200  # a folder with more has a file for each photo


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    """Yield the tables' sheets, training first, since its concepts help to read the others."""

    def turn(name: str) -> tuple[bool, bool]:
        return candidates.folder / name in candidates.name_lists, part_named(name) != "train"

    for name in sorted(_candidates(candidates), key=turn):
        if name not in candidates.files:  # it named an earlier table's columns
            continue
        with candidates.taking(name) as path:
            for sheet in _read(name, path, candidates.hints(path), candidates.problems):
                if part_named(sheet.name) == "train":
                    candidates.known.update(map(folded, {t for e in sheet.entries for t in e.tags}))
                yield replace(sheet, folder=dirname(name))


def _candidates(candidates: LabelCandidates) -> list[str]:
    if candidates.is_given and len(candidates.files) == 1 and not candidates.has_label_files:
        return list(candidates.files)  # whatever it is called
    texts = by_folder(candidates.ending(".txt")).values()
    few = [name for own in texts if len(own) <= MOST_TEXTS for name in own]
    # A text file named after a photo is that photo's own, such as a caption.
    shared = [n for n in few if stem_of(n).lower() in PARTS or not candidates.index.has(stem_of(n))]
    return sorted(candidates.ending(*SUFFIXES) + shared)


def _read(name: str, path: Path, hints: Hints, problems: list[Problem]) -> Iterator[Sheet]:
    pages = read_pages(path, hints.is_key)
    if len(pages) <= 1:
        sheet = read_table(name, next(iter(pages.values()), []), hints)
        yield replace(sheet, notes=sheet.notes + encoding_notes(path)) if "" in pages else sheet
        return
    for page, rows in pages.items():
        try:
            yield read_table(f"{name}/{page}", rows, hints)
        except InputError as error:
            problems.append(Problem(f"{name}/{page}", str(error)))
