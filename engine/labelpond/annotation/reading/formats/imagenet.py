"""CVAT's ImageNet lists: each line has a photo and class numbers, which `synsets.txt` names."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.text import read_text
from labelpond.annotation.spelling import tidied
from labelpond.errors import InputError

NAME_AND_NUMBERS = re.compile(r'"([^"]+)"([ \d]*)|(.+?\.[A-Za-z]\w{1,3}|\S+)( [ \d]*|)')


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    for names_file in candidates.ending("synsets.txt"):
        folder, classes = dirname(names_file), []
        with candidates.taking(names_file) as path:
            classes = list(filter(None, map(tidied, read_text(path).splitlines())))
        for name in candidates.ending(".txt"):
            if dirname(name) == folder:
                with candidates.taking(name) as path:
                    lines = enumerate(map(tidied, read_text(path).splitlines()), start=1)
                    entries = tuple(_entry(number, text, classes) for number, text in lines if text)
                    note = f"Its class numbers are named by {basename(names_file)}."
                    yield Sheet(name, entries, tuple(classes), (note,), folder)


def _entry(line: int, text: str, classes: list[str]) -> Entry:
    if not (found := NAME_AND_NUMBERS.fullmatch(text)):
        raise InputError(f"Line {line} is not a photo's name followed by class numbers.")
    numbers = [int(number[:9]) for number in (found[2] or found[4] or "").split()]
    if numbers and max(numbers) >= len(classes):
        raise InputError(f"Line {line} has class {max(numbers)}, which has no name.")
    return Entry(line, found[1] or found[3], tuple(classes[number] for number in numbers))
