"""Tars, plain or gzipped. They are read once, from start to end."""

import io
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from gzip import BadGzipFile
from pathlib import Path
from typing import Any, BinaryIO

from isal import igzip, isal_zlib

from labelpond.archives import members
from labelpond.errors import InputError, Problem
from labelpond.files import is_junk
from labelpond.limits import limits
from labelpond.progress import Progress

DAMAGE: tuple[Any, ...] = (
    tarfile.TarError,
    BadGzipFile,
    isal_zlib.error,
    EOFError,
    ValueError,
    RecursionError,
)
MAGIC = slice(257, 262)


class Stream:
    """This stream refuses long reads, since `tarfile` loads a header whatever size it claims."""

    def __init__(self, file: BinaryIO | io.BufferedIOBase) -> None:
        self._read, self.seek, self.tell = file.read, file.seek, file.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= 2 * members.BLOCK_BYTES:
            raise tarfile.ReadError
        return self._read(size)


def is_tar(path: Path) -> bool:
    try:
        with _opened(path) as (_, stream):
            return stream.read(tarfile.BLOCKSIZE)[MAGIC] == b"ustar"
    except InputError:
        return False


def unpack(archive: Path, folder: Path, progress: Progress) -> list[Problem]:
    folder.mkdir(parents=True, exist_ok=True)
    size, problems, is_empty = archive.stat().st_size, [], True
    with _opened(archive) as (raw, stream), tarfile.TarFile(fileobj=stream) as tar:  # type: ignore[arg-type]
        for name, member in _accepted_members(tar, size):
            is_empty = False
            members.check_disk(member.size, folder)
            blocks = iter(partial(tar.fileobject(tar, member).read, members.BLOCK_BYTES), b"")
            try:
                for _ in members.write_member(blocks, folder / name):
                    progress(raw.tell() / size)
            except InputError as error:
                problems.append(Problem(name, str(error)))
        if not stream.read(members.BLOCK_BYTES):  # which also makes gzip verify its checksum
            raise EOFError  # a tar ends with two empty blocks
    if is_empty:
        raise InputError("The archive holds no files.")
    return problems


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, Stream]]:
    with path.open("rb") as raw:
        is_compressed = raw.peek(2).startswith(b"\x1f\x8b")
        try:
            yield raw, Stream(igzip.IGzipFile(fileobj=raw) if is_compressed else raw)
        except DAMAGE as error:
            raise InputError("The tar is damaged or incomplete.") from error


def _accepted_members(tar: tarfile.TarFile, packed: int) -> Iterator[tuple[str, tarfile.TarInfo]]:
    """Yield the files to unpack, with their safe names.

    Junk counts towards the limits, since it has to be unpacked to be passed.
    """
    limit, unpacked = limits(), 0
    for count, member in enumerate(iter(tar.next, None), start=1):
        tar.members.clear()  # type: ignore[attr-defined]  # it would remember them all
        name, unpacked = members.safe_name(member.name), unpacked + max(0, member.size)
        limit.check("files", count, f"The archive holds at least {count:,} files")
        members.check_expansion(max(unpacked, tar.offset), packed, name)
        if name and not member.isdir() and not is_junk(name):
            if not member.isfile():
                raise members.link_refused(name)
            yield name, member
