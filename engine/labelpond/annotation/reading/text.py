"""Label files as bytes, text, JSON and XML."""

import json
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from charset_normalizer import CharsetMatch, from_bytes
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from labelpond.errors import InputError
from labelpond.limits import limits

ENCODINGS = [  # Unicode, then the code pages of Windows; in a tie, the earlier wins
    *("utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp1250", "cp1253", "cp1254"),
    *("cp1255", "cp1256", "cp1257", "cp874", "cp932", "gb18030", "cp949", "cp950"),
]
# A few tags are little to judge by, so the commonest code page yields only to a much better one.
WESTERN_HEAD_START = 0.45
START_BYTES, SAMPLED_LINES = 1 << 16, 1000
WORD = re.compile(rb"[^\0-/;]+")  # these marks are never part of a character in any encoding
NOT_TEXT = "Not a text table. Save it as CSV in UTF-8."


def read_bytes(path: Path) -> bytes:
    try:
        _check_size(path)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error


def read_start(path: Path) -> bytes:
    """Give a file's first bytes, to tell its format by. ASCII reads the same in any encoding."""
    try:
        with path.open("rb") as file:
            return file.read(START_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    except OSError:
        return b""


def read_lines(path: Path) -> Iterator[str]:
    """Yield a text file's lines with their endings, holding only a few at a time."""
    try:
        _check_size(path)
        with path.open(encoding=_encoding_of(_sample(path)), newline="") as file:
            for line in file:
                if "\0" in line:
                    raise InputError(NOT_TEXT)
                yield line.replace("\ufeff", "")
    except UnicodeError as error:
        raise InputError(NOT_TEXT) from error
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error


def read_text(path: Path) -> str:
    return "".join(read_lines(path))


def decoded(content: bytes) -> str:
    return content.decode(_encoding_of(_telling_words(content)), errors="replace")


def encoding_notes(path: Path) -> tuple[str, ...]:
    """Say which code page was assumed for a file that is not Unicode, and what that gave."""
    sample = _sample(path)
    if (encoding := _encoding_of(sample)).startswith("utf"):
        return ()
    example = sample.decode(encoding)[:60].strip()
    return (
        f"It is not Unicode, so it is read as {encoding}, which gives {example!r}. "
        "If that is wrong, save it in UTF-8.",
    )


def read_json(path: Path, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    try:
        return json.loads(read_bytes(path), object_hook=object_hook)
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno} is not valid JSON: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError("Not JSON in UTF-8.") from error


def parse_xml(content: bytes) -> Element:
    try:
        return fromstring(content.lstrip())
    except DefusedXmlException as error:
        raise InputError("XML that defines entities is not read.") from error
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"Not valid XML: {error}.") from error


def _check_size(path: Path) -> None:
    size = path.stat().st_size
    limits().check("table_bytes", size, f"It has {size:,} bytes")


def _sample(path: Path) -> bytes:
    """Give the part of a file that shows its encoding: its first words that are not ASCII."""
    with path.open("rb") as file:
        start = file.read(4096)
        if b"\0" in start or start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):  # it has wide lines
            return start
        file.seek(0)
        lines = (line for line in file if not line.isascii())
        return _telling_words(b"".join(islice(lines, SAMPLED_LINES)))


def _telling_words(content: bytes) -> bytes:
    return b"".join(w + b" " for w in dict.fromkeys(WORD.findall(content)) if not w.isascii())


def _encoding_of(sample: bytes) -> str:
    if not sample:  # all ASCII, as are most files, so that 100,000 small ones are quick to read
        return ENCODINGS[0]
    matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    if not matches:
        raise InputError(NOT_TEXT)
    return ENCODINGS[min(map(_rank, matches))[-1]]


def _rank(match: CharsetMatch) -> tuple[bool, float, float, int]:
    """Rank valid UTF-8 first. The library's own order, by likeness to prose, may not."""
    place = min(map(ENCODINGS.index, match.could_be_from_charset))
    head_start = WESTERN_HEAD_START if ENCODINGS[place] == "cp1252" else 0
    return place > 0, round(match.chaos, 2) - head_start, -match.coherence, place
