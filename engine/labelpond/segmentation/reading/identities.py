"""Keeping patients' names, ids and birth dates out of what is shown and stored."""

import re
import unicodedata
from typing import Any

HIDDEN = "[hidden]"
NAMES = ("PatientName", "OtherPatientNames", "PatientBirthName")
NUMBERS = ("PatientID", "OtherPatientIDs", "AccessionNumber")
SHORTEST_INSIDE = 4  # a shorter name or id counts only as a whole word


class Identities:
    """What the DICOM headers of an upload say, in order to recognise it in paths."""

    def __init__(self) -> None:
        self._headers: set[tuple[str, ...]] = set()
        self._known: set[str] = set()
        self._lengths: set[int] = set()

    def learn(self, header: Any) -> int:
        """Returns a number that is equal for one patient's headers, within this process."""
        values = tuple(str(header.get(key) or "") for key in (*NAMES, *NUMBERS, "PatientBirthDate"))
        if values not in self._headers:
            self._headers.add(values)
            names, numbers, born = values[: len(NAMES)], values[len(NAMES) : -1], values[-1]
            self._add(*(word for name in names for word in _words(name) if len(word) > 1))
            self._add(*("".join(_words(name)) for name in names))
            self._add(*("".join(_words(n)) for each in numbers for n in re.split(r"[,\\]", each)))
            self._add(*_date_spellings("".join(_words(born))))
        return hash((values[0], values[len(NAMES)], values[-1]))

    def appear_in(self, text: str) -> bool:
        if not self._known:
            return False
        words = _words(text)
        joined = "".join(words)
        inside = (joined[at : at + n] for n in self._lengths for at in range(len(joined) - n + 1))
        pieces = (joined, *words, *re.findall(r"\d+|[^\d\s]+", " ".join(words)), *inside)
        return not self._known.isdisjoint(pieces)

    def redact(self, path: str) -> str:
        return "/".join(HIDDEN if self.appear_in(part) else part for part in path.split("/"))

    def _add(self, *texts: str) -> None:
        self._known.update(filter(None, texts))
        self._known.update(text.lstrip("0") for text in texts if len(text.lstrip("0")) > 3)
        lengths = (len(spelling) for text in texts for spelling in (text, text.lstrip("0")))
        self._lengths.update(length for length in lengths if length >= SHORTEST_INSIDE)


def _words(text: str) -> list[str]:
    """`Müller`, `MULLER` and `Mueller` are alike."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[aou])e", "", plain))


def _date_spellings(date: str) -> list[str]:
    if len(date) != 8:
        return [date]
    year, month, day = date[:4], date[4:6], date[6:]
    return [
        date,
        date[2:],
        *(a + b + y for a, b in ((day, month), (month, day)) for y in (year, year[2:])),
    ]
