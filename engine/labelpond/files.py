"""Listing and identifying users' files."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from labelpond.errors import InputError, Problem

LEFTOVER = re.compile(
    r"\..*|~\$.*|__macosx|@eadir|\$recycle\.bin|thumbs\.db|desktop\.ini", re.IGNORECASE | re.DOTALL
)
NOTICE = re.compile(r"(readme|licen[cs]e)(\.md|(\.\w+)?\.txt|\.rst|\.pdf|\.html)?", re.IGNORECASE)


def sha256_of(path: Path) -> str:
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_junk(path: str) -> bool:
    """Tell whether a relative path is hidden, a README, or an operating system's leftover."""
    parts = path.split("/")
    return any(map(LEFTOVER.fullmatch, parts)) or bool(NOTICE.fullmatch(parts[-1]))


def entries_of(folder: Path | str) -> list[os.DirEntry[str]]:
    """List a folder without its junk.

    A folder named like a licence stays, since it may be a class.
    """
    return [
        entry
        for entry in os.scandir(folder)
        if not LEFTOVER.fullmatch(entry.name)
        if not NOTICE.fullmatch(entry.name) or entry.is_dir()
    ]


def list_files(root: Path) -> list[str]:
    """Return the sorted POSIX paths, relative to `root`, of all files but junk.

    Links are followed.
    """
    return listing(root)[0]


def listing(root: Path, confined: bool = False) -> tuple[list[str], list[Problem]]:
    """Do as `list_files` does.

    If `confined`, links that lead outside `root` are reported instead.
    """
    if not root.is_dir():
        raise InputError(f"{root} is not a folder." if root.exists() else f"{root} does not exist.")
    problems: list[Problem] = []
    boundary = root.resolve() if confined else None
    return sorted(_walk(root, "", frozenset(), boundary, problems)), problems


def _walk(
    folder: Path, prefix: str, ancestors: frozenset[str], boundary: Path | None, left: list[Problem]
) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in ancestors:
        return
    try:
        entries = entries_of(folder)
    except OSError as error:
        if not prefix:
            raise InputError(f"{folder} cannot be listed: {error.strerror}.") from error
        left.append(Problem(prefix.rstrip("/"), f"The folder cannot be listed: {error.strerror}."))
        return
    for entry in entries:
        name, is_link = prefix + entry.name, entry.is_symlink()
        if boundary and is_link and not Path(os.path.realpath(entry)).is_relative_to(boundary):
            left.append(Problem(name, "A link that leads outside the folder is not followed."))
        elif os.path.isdir(entry) if is_link else entry.is_dir():  # noqa: PTH112
            yield from _walk(folder / entry.name, f"{name}/", ancestors | {real}, boundary, left)
        elif is_link or entry.is_file():  # so that a broken link is reported, not lost
            yield name
