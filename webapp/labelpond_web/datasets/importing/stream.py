"""Turning an upload's stream back into files, with its archives unpacked."""

import errno
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from labelpond.archives import unpack
from labelpond.errors import Problem
from labelpond.files import is_junk
from labelpond.progress import Progress, between
from labelpond_web.datasets.importing.manifest import Entry, archive_stem

BLOCK_BYTES = 1 << 20
BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG)


def restore(stream: Path, entries: list[Entry], folder: Path, progress: Progress) -> list[Problem]:
    """A lone archive is unpacked into `folder`, and one among other files under its own name."""
    if len(entries) == 1 and archive_stem(entries[0].path) is not None:
        return unpack(stream, folder, progress)
    folder.mkdir()
    problems, total = [], stream.stat().st_size
    with stream.open("rb") as source:
        for entry, start in _placed(entries):
            share = between(progress, start / total, (start + entry.size) / total)
            source.seek(start)
            try:
                problems += _restore_one(source, entry, folder, share)
            except OSError as error:
                if error.errno not in BAD_NAME:
                    raise
                problems.append(Problem(entry.path, f"{error.strerror}."))
    return problems


def _placed(entries: list[Entry]) -> Iterator[tuple[Entry, int]]:
    start = 0
    for entry in entries:
        if not is_junk(entry.path):
            yield entry, start
        start += entry.size


def _restore_one(source: BinaryIO, entry: Entry, folder: Path, progress: Progress) -> list[Problem]:
    path = folder / entry.path
    path.parent.mkdir(parents=True, exist_ok=True)
    stem = archive_stem(entry.path)
    with path.open("xb") as file:
        for done in range(0, entry.size, BLOCK_BYTES):
            progress(0 if stem else done / entry.size)
            file.write(source.read(min(BLOCK_BYTES, entry.size - done)))
    if not stem:
        return []
    problems = unpack(path, folder / stem, progress)
    path.unlink()
    return [Problem(f"{stem}/{problem.path}", problem.reason) for problem in problems]
