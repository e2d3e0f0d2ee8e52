"""The paths that users give: checking them, and unpacking archives."""

import os
from pathlib import Path

from labelpond.archives import is_archive, unpack
from labelpond.errors import InputError, Problem

PathLike = str | os.PathLike[str]


def existing(path: PathLike) -> Path:
    found = Path(path).expanduser()
    if not found.exists():
        raise InputError(f"There is no file or folder at {path}.")
    return found


def folder_of(path: PathLike, scratch: Path) -> tuple[Path, list[Problem]]:
    """Return the path as it is, or the folder that an archive was unpacked into."""
    found = existing(path)
    if not is_archive(found):
        return found, []
    (folder := scratch / found.name).mkdir()
    return folder, unpack(found, folder)
