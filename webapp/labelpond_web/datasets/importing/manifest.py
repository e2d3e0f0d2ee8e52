"""An upload's list of files, whose bytes follow one another in its stream, and unpacking them."""

import errno
import json
import shutil
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from django.utils.crypto import salted_hmac

from labelpond.archives import RefusedMember, safe_name, unpack
from labelpond.errors import InputError, Problem
from labelpond.files import is_junk
from labelpond.limits import limits
from labelpond.progress import Progress, between

ARCHIVE_SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")
LARGEST_BYTES = 200 * 10**6  # as JSON
BLOCK_BYTES = 1 << 20
BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG)


class ManifestEntry(NamedTuple):
    path: str
    size: int
    modified: float  # in any unit: a file that was edited must not continue its old upload


def checked(entries: list[ManifestEntry]) -> list[ManifestEntry]:
    """Return the entries with their paths in normal form."""
    size = sum(entry.size for entry in entries)
    limits().check("files", len(entries), f"The upload has {len(entries):,} files")
    limits().check("upload_bytes", size, f"The upload has {size:,} bytes")
    entries = [entry._replace(path=safe_name(entry.path)) for entry in entries]
    if any(entry.size < 0 or not entry.path for entry in entries):
        raise InputError("Every file needs a name and a size.")
    if not size:
        raise InputError("There is nothing to upload: no files, or only empty ones.")
    path, count = Counter(entry.path for entry in entries).most_common(1)[0]
    if count > 1:
        raise InputError(f"Two of the files are named {path!r}. Drop the folder that holds both.")
    return entries


def fingerprint(entries: list[ManifestEntry]) -> str:
    """Hash the list with a key, so that the result cannot confirm a guess at a name."""
    return salted_hmac("upload", json.dumps(entries), algorithm="sha256").hexdigest()


def title(entries: list[ManifestEntry]) -> str:
    tops = list(dict.fromkeys(PurePosixPath(entry.path).parts[0] for entry in entries))
    return tops[0] if len(tops) == 1 else f"{tops[0]} and {len(tops) - 1:,} more"


def archive_stem(name: str) -> str | None:
    """Return the name without its suffix, or None if that is not an archive's."""
    suffix = next((each for each in ARCHIVE_SUFFIXES if name.lower().endswith(each)), None)
    return name[: -len(suffix)] if suffix else None


def restore(
    stream: Path, entries: list[ManifestEntry], folder: Path, progress: Progress
) -> list[Problem]:
    """A lone archive is unpacked into `folder`, and one among other files under its own name."""
    if len(entries) == 1 and archive_stem(entries[0].path) is not None:
        return unpack(stream, folder, progress)
    archives = {entry.path: stem for entry in entries if (stem := archive_stem(entry.path))}
    splitting = 0.5 if archives else 1
    problems = list(_split(stream, entries, folder, between(progress, 0, splitting)))
    for done, (name, stem) in enumerate(archives.items()):
        if (folder / name).is_file():
            start, end = (0.5 + 0.5 * count / len(archives) for count in (done, done + 1))
            problems += _unpack_beside(folder, name, stem, between(progress, start, end))
            (folder / name).unlink()
    return problems


def _split(
    stream: Path, entries: list[ManifestEntry], folder: Path, progress: Progress
) -> Iterator[Problem]:
    folder.mkdir()
    total, ends = stream.stat().st_size, accumulate(entry.size for entry in entries)
    with stream.open("rb") as source:
        for entry, end in zip(entries, ends, strict=True):
            if is_junk(entry.path):
                continue
            source.seek(end - entry.size)
            try:
                (path := folder / entry.path).parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    for position in range(end - entry.size, end, BLOCK_BYTES):
                        progress(position / total)
                        file.write(source.read(min(BLOCK_BYTES, end - position)))
            except OSError as error:
                if error.errno not in BAD_NAME:
                    raise
                yield Problem(entry.path, f"{error.strerror}.")


def _unpack_beside(folder: Path, name: str, stem: str, progress: Progress) -> list[Problem]:
    if (folder / stem).exists():
        return [Problem(name, "Not unpacked, because a folder of its name is used instead.")]
    try:
        problems = unpack(folder / name, folder / stem, progress)
    except InputError as error:
        shutil.rmtree(folder / stem, ignore_errors=True)
        # This goes into the report, and no header has been read to say which names to hide.
        return [Problem(name, error.cause if isinstance(error, RefusedMember) else str(error))]
    return [Problem(f"{stem}/{problem.path}", problem.reason) for problem in problems]
