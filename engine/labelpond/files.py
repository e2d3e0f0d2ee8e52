"""Listing and identifying users' files."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from labelpond.errors import InputError

JUNK = re.compile(
    r"\..*|~\$.*|__macosx|@eadir|\$recycle\.bin|thumbs\.db|desktop\.ini"
    r"|(readme|licen[cs]e)(\.md|(\.\w+)?\.txt|\.rst|\.pdf|\.html)?",
    re.IGNORECASE | re.DOTALL,
)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_junk(path: str) -> bool:
    """Whether a relative path is hidden, a README, or something an operating system left."""
    return any(JUNK.fullmatch(part) for part in path.split("/"))


def list_files(root: Path) -> list[str]:
    """The sorted POSIX paths, relative to `root`, of all files but junk. Links are followed."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder." if root.exists() else f"{root} does not exist.")
    return sorted(_walk(root, "", frozenset()))


def _walk(folder: Path, prefix: str, ancestors: frozenset[Path]) -> Iterator[str]:
    real = folder.resolve()
    if real in ancestors:
        return
    try:
        entries = [entry for entry in os.scandir(folder) if not JUNK.fullmatch(entry.name)]
    except OSError as error:
        raise InputError(f"{folder} cannot be listed: {error.strerror}.") from error
    for entry in entries:
        if entry.is_dir():
            yield from _walk(folder / entry.name, f"{prefix}{entry.name}/", ancestors | {real})
        elif entry.is_file() or entry.is_symlink():  # so that a broken link is reported, not lost
            yield prefix + entry.name
