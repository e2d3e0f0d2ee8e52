"""Turning an upload's stream back into files, with its archives unpacked."""

import errno
import shutil
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from labelpond.archives import RefusedMember, unpack
from labelpond.errors import InputError, Problem
from labelpond.files import is_junk
from labelpond.progress import Progress, between
from labelpond_web.datasets.importing.manifest import ManifestEntry, archive_stem

BLOCK_BYTES = 1 << 20
BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG)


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
