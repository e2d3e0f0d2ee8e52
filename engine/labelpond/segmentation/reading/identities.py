"""Keeping patients' names, ids and birth dates out of what is shown and stored."""

import re
import unicodedata
from collections.abc import Iterator
from hashlib import sha256
from itertools import permutations
from pathlib import Path
from typing import Any

from labelpond.segmentation.reading.formats.dicom_frames import quietly, read_header

HIDDEN = "[hidden]"
NAMES = ("PatientName", "OtherPatientNames", "PatientBirthName", "PatientMotherBirthName")
NUMBERS = ("PatientID", "OtherPatientIDs", "AccessionNumber")
NESTED = ("OtherPatientIDsSequence", "DirectoryRecordSequence")  # whose items have those fields
SHORTEST_INSIDE = 4  # a shorter name or id counts only as a whole word
SHORTEST_IDEOGRAPHIC = 2  # these scripts have no spaces, and a character says much more
IDEOGRAPH = re.compile(r"[\u1100-\u11ff\u3040-\u9fff\U00020000-\U0003ffff]")
MOST_NAME_PARTS = 4


class Identities:
    """What the DICOM headers of an upload say, in order to recognise it in paths."""

    def __init__(self) -> None:
        self._headers: set[tuple[str, ...]] = set()
        self._words: set[str] = set()
        self._inside: set[str] = set()  # those that count within longer words too
        self._lengths: set[int] = set()

    def learn(self, header: Any) -> str:
        """Note a header's identifiers. Returns a digest that is equal for one patient's headers."""
        values = tuple(str(header.get(key) or "") for key in (*NAMES, *NUMBERS, "PatientBirthDate"))
        if values not in self._headers:
            self._headers.add(values)
            names, numbers, born = values[: len(NAMES)], values[len(NAMES) : -1], values[-1]
            self._add(*(spelling for name in names for spelling in _name_spellings(name)))
            self._add(*("".join(_words(n)) for each in numbers for n in re.split(r"[,\\]", each)))
            self._add(*_date_spellings("".join(_words(born))))
        for item in (item for key in NESTED for item in header.get(key) or ()):
            self.learn(item)
        return sha256(ascii((values[0], values[len(NAMES)], values[-1])).encode()).hexdigest()

    def appear_in(self, text: str) -> bool:
        if not self._words:
            return False
        words = _words(text)
        joined = "".join(words)
        inside = (joined[at : at + n] for n in self._lengths for at in range(len(joined) - n + 1))
        pieces = (joined, *words, *re.findall(r"\d+|[^\d\s]+", " ".join(words)))
        return not (self._words.isdisjoint(pieces) and self._inside.isdisjoint(inside))

    def redact(self, path: str) -> str:
        return "/".join(HIDDEN if self.appear_in(part) else part for part in path.split("/"))

    def _add(self, *texts: str) -> None:
        unpadded = (text.lstrip("0") for text in texts if len(text.lstrip("0")) >= SHORTEST_INSIDE)
        for text in filter(None, (*texts, *unpadded)):
            self._words.add(text)
            if len(text) >= (SHORTEST_IDEOGRAPHIC if IDEOGRAPH.match(text) else SHORTEST_INSIDE):
                self._inside.add(text)
                self._lengths.add(len(text))


def identifiers_in(path: Path) -> tuple[str, str, str]:
    """Read a DICOM file's patient id, name and study date, for the one who brought the file."""
    with quietly():
        header = read_header(path)
        values = (str(header.get(key) or "") for key in ("PatientID", "PatientName", "StudyDate"))
        patient_id, name, date = values
    return patient_id, name, date


def _name_spellings(names: str) -> Iterator[str]:
    """Yield each part of a name, and the parts joined in any order or with an initial.

    DICOM gives a name in up to three scripts, with `=` between them.
    """
    for name in re.split(r"[=,\\]", names):
        words = _words(name)
        yield "".join(words)
        yield from (word for word in words if len(word) > 1)
        for first, second in permutations(words[:MOST_NAME_PARTS], 2):
            yield from _words(first + second)
        for ordered in permutations(words[:MOST_NAME_PARTS]):
            yield from _words("".join(ordered))
        if len(words) > 1 and len(words[0]) > 1:
            yield from (words[0] + words[1][0], words[1][0] + words[0])


def _words(text: str) -> list[str]:
    """Split a text into folded words, so that `Müller`, `MULLER` and `Mueller` are alike."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[aou])e+", "", plain))


def _date_spellings(date: str) -> list[str]:
    if len(date) != 8:
        return [date]
    year, month, day = date[:4], date[4:6], date[6:]
    return [
        date,
        date[2:],
        *(a + b + y for a, b in ((day, month), (month, day)) for y in (year, year[2:])),
    ]
