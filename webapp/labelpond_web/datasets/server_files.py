"""Files in the server folders that the administrator allows. They are read where they are."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.conf import settings

from labelpond.errors import InputError, Problem
from labelpond.files import entries_of
from labelpond.limits import limits
from labelpond.progress import Progress


@dataclass(frozen=True)
class AllowedFolders:
    """Which real paths may be read. The site's own data never may: it holds every project's."""

    folders: tuple[str, ...]  # each ends in a slash
    home: str

    def admits(self, real: str) -> bool:
        return f"{real}/".startswith(self.folders) and not f"{real}/".startswith(self.home)


def allowed_folders() -> AllowedFolders:
    return _allowed_folders(os.environ.get("LABELPOND_FOLDERS", ""), settings.HOME)


@cache
def _allowed_folders(folders: str, home: Path) -> AllowedFolders:
    def real(folder: str | Path) -> str:
        return os.path.realpath(folder).rstrip("/") + "/"

    return AllowedFolders(tuple(map(real, filter(None, folders.split(os.pathsep)))), real(home))


def resolve_folder(path: str) -> Path:
    """Resolve an allowed folder.

    Every refusal has the same message, so that nothing is learnt about the rest of the server.
    """
    if path.startswith("/") and "\0" not in path:
        real = os.path.realpath(path)
        if allowed_folders().admits(real) and os.access(f"{real}/.", os.R_OK):
            return Path(real)
    raise InputError("That is not a folder within those that this server allows.")


def link_files(folder: Path, links: Path, progress: Progress) -> list[Problem]:
    """Mirror the folder as links to its allowed files, so that readers can meet no others."""
    problems: list[Problem] = []
    most = limits()
    links.mkdir()
    found = _walk(str(resolve_folder(str(folder))), "", frozenset())
    for count, each in enumerate(found, start=1):
        progress(0)
        most.check("files", count, "The folder holds too many files")
        if isinstance(each, Problem):
            problems.append(each)
        else:
            name, real = each
            (links / name).parent.mkdir(parents=True, exist_ok=True)
            (links / name).symlink_to(real)
    return problems


def hash_of_listing(folder: str, progress: Progress) -> str:
    """Return a hash that changes whenever a file in the folder comes, goes or changes."""
    digest = hashlib.sha256()
    for each in _walk(str(resolve_folder(folder)), "", frozenset()):
        progress(0)
        if not isinstance(each, Problem):
            digest.update(f"{each[0]} {stamp_of(each[1])}\0".encode())
    return digest.hexdigest()


def _walk(folder: str, prefix: str, above: frozenset[str]) -> Iterator[tuple[str, str] | Problem]:
    try:
        entries = entries_of(folder)
    except OSError as error:
        yield Problem(prefix, f"The folder cannot be listed: {error.strerror}.")
        return
    allowed, above = allowed_folders(), above | {folder}
    for entry in entries:
        name = prefix + entry.name
        real = os.path.realpath(entry.path) if entry.is_symlink() else entry.path
        if not allowed.admits(real):
            yield Problem(name, "It leads outside the allowed folders.")
        elif name != name.encode(errors="replace").decode():
            yield Problem(name, "Its name is not valid UTF-8.")
        elif entry.is_file():
            yield name, real
        elif not entry.is_dir():
            yield Problem(name, "It is a broken link, or not an ordinary file.")
        elif real not in above:
            yield from _walk(real, f"{name}/", above)


def stamp_of(location: str) -> str:
    """Return the file's size and time as text, which is empty if the file is missing."""
    try:
        status = Path(location).stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def fault_of(location: str, stamp: str) -> str | None:
    """Return why an indexed file can no longer be used, if it cannot."""
    if not allowed_folders().admits(os.path.realpath(location)):
        return "is no longer in an allowed folder"
    if not (now := stamp_of(location)):
        return "is missing from its server folder"
    return None if now == stamp else "has changed since it was indexed"
