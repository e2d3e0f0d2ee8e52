"""Open Images: tables of concept ids, each verified as present or absent, and a table of names."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from posixpath import dirname

from labelpond.annotation.labels import Answer
from labelpond.annotation.reading.cells import CellRow, read_rows
from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.headings import plain, tick
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.text import read_start
from labelpond.annotation.spelling import tidied
from labelpond.errors import InputError

ID = re.compile(r"/[mg]/\w+")
HEADINGS = ("imageid", "labelname", "confidence")
NAMES_FILE = re.compile(r".*(class-descriptions|classes).*\.csv", re.IGNORECASE)


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    tables = [name for name in candidates.ending(".csv") if _is_answers(candidates.folder / name)]
    names = _read_names(candidates) if tables else {}
    for name in tables:
        with candidates.taking(name) as path:
            entries = tuple(_entries(read_rows(path, candidates.hints(path).is_key), names))
            note = "Read as Open Images: only what was verified is known."
            if not names:
                note += " Its concepts are ids, since no class-descriptions.csv names them."
            yield Sheet(name, entries, notes=(note,), folder=dirname(name), unlisted=Answer.UNKNOWN)


def _is_answers(path: Path) -> bool:
    start = plain(read_start(path)[:1000].decode(errors="replace"))
    return all(heading in start for heading in HEADINGS)


def _read_names(candidates: LabelCandidates) -> dict[str, str]:
    names: dict[str, str] = {}
    for path in candidates.name_lists:
        if NAMES_FILE.fullmatch(path.name) and b"/m/" in read_start(path):
            with candidates.taking(candidates.name_of(path)):
                for row in read_rows(path, lambda cell: bool(ID.fullmatch(cell))):
                    ids = list(filter(ID.fullmatch, row.cells))
                    words = [cell for cell in row.cells if cell not in ids and not cell.isdecimal()]
                    names.update(zip(ids, map(tidied, words), strict=False))
    return names


def _entries(rows: Iterator[CellRow], names: dict[str, str]) -> Iterator[Entry]:
    headers = (list(map(plain, row.cells)) for row in rows)
    if not (header := next((cells for cells in headers if set(HEADINGS) <= set(cells)), None)):
        raise InputError("It has no header with ImageID, LabelName and Confidence.")
    columns = list(map(header.index, HEADINGS))
    source = header.index("source") if "source" in header else len(header)
    for row in rows:
        photo, id, confidence = map(row.cell, columns)
        if plain(photo) == HEADINGS[0] or not id:
            continue
        entry = Entry(row.line, photo, ())
        tag = names.get(id) or tidied(id)
        if row.cell(source) == "machine":
            yield replace(entry, run_tags=(tag,))
        elif (is_present := tick(confidence)) is None or not confidence:
            raise InputError(f"Line {row.line} has the confidence {confidence!r}. Use 0 or 1.")
        elif is_present:
            yield replace(entry, tags=(tag,))
        else:
            yield replace(entry, answers=((tag, Answer.NO),))
