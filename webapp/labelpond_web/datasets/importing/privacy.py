"""Keeping the names of files and folders, which may be patients', out of messages."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from django.db import Error as DatabaseError

from labelpond.errors import InputError
from labelpond_web.jobs.work import Interrupted

HIDDEN = "…"
LONGEST_NAME = 255
# Folders are often named with these, and messages need them.
HARMLESS = re.compile(
    r"\d{0,3}|dicom|dcm|masks?|seg|labels?|scans?|images?|series|files?|data|cases?|flair|t[12]|t1ce",
    re.IGNORECASE,
)
PIECE = re.compile(r"[^\W_]+|\S")


class Redactor:
    """Hides every part of the given paths, with or without its suffixes, wherever it is quoted."""

    def __init__(self, paths: Iterable[str], others: Iterable[str] = ()) -> None:
        """`others` are names that stay whole although they hold a hidden one, as `p1_2` does."""
        parts = {part.strip() for path in paths for part in path.casefold().split("/")}
        stems = {part.rsplit(".", dots)[0] for part in parts for dots in (0, 1, 2)}
        self._names = {stem for stem in stems if not HARMLESS.fullmatch(stem)}
        self._others = {name.casefold() for name in others} - self._names
        self._known = self._names | self._others
        self.hide = cache(self._hide)

    def _hide(self, text: str) -> str:
        pieces = list(PIECE.finditer(text))
        kept, position = [], 0
        for index, piece in enumerate(pieces):
            start = piece.start()
            if start < position:
                continue
            ends = (last.end() for last in pieces[index:] if last.end() - start <= LONGEST_NAME)
            if named := [end for end in ends if text[start:end].casefold() in self._known]:
                name = text[start : named[-1]]
                kept += [text[position:start], name if name.casefold() in self._others else HIDDEN]
                position = named[-1]
        return "".join(kept) + text[position:]


@contextmanager
def discreetly() -> Iterator[None]:
    """An unforeseen error keeps its type and traceback but not its text, which may quote a name."""
    try:
        yield
    except (InputError, Interrupted, MemoryError, DatabaseError):
        raise
    except Exception as error:
        is_system = isinstance(error, OSError) and error.errno
        bare = OSError(*error.args[:2]) if is_system else RuntimeError(type(error).__name__)
        raise bare.with_traceback(error.__traceback__) from None
