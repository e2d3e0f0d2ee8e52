"""Zips: stored, Deflate, and the Deflate64 that Windows uses for large files."""

import copy
import errno
import os
import stat
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from inflate64 import Inflater

from labelpond.archives import members
from labelpond.errors import InputError, Problem
from labelpond.files import is_junk
from labelpond.limits import limits
from labelpond.progress import Progress

DEFLATE64 = 9
DEFLATE64_BLOCK_BYTES = 1 << 11  # which can expand 30,000 times
ENCRYPTED, UTF8_NAME = 0x1, 0x800
DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
END64 = struct.Struct("<4s28xQQ")  # its signature, the number of members, the index's size
LONGEST_ENDING = (1 << 16) + 100
INDEX_BYTES_PER_MEMBER = 400  # several times the usual


def is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"PK\3\4", b"PK\5\6", b"PK\7\x08")


def unpack(archive: Path, folder: Path, progress: Progress) -> list[Problem]:
    with _open(archive) as zipped:
        accepted = _accepted_members(zipped)
        # Reading stops at each member's declared size, so the sum can be trusted.
        total = sum(member.file_size for _, member in accepted)
        largest, _ = max(accepted, key=lambda named: named[1].file_size)
        members.check_expansion(total, archive.stat().st_size, largest)
        folder.mkdir(parents=True, exist_ok=True)
        members.check_disk(total, folder)
        done, problems = 0, []
        for name, member in accepted:
            try:
                for size in members.write_member(_blocks(zipped, member), folder / name):
                    done += size
                    progress(done / total)
            except InputError as error:
                problems.append(Problem(name, str(error)))
    return problems


def _open(archive: Path) -> ZipFile:
    _check_index_size(archive)
    try:
        return ZipFile(archive)
    except DAMAGE as error:
        raise InputError("The zip is damaged or incomplete.") from error


def _check_index_size(archive: Path) -> None:
    """Check the count in the zip's last record, since an index of millions takes gigabytes."""
    with archive.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - LONGEST_ENDING))
        ending = file.read()
    if 0 <= (start := ending.rfind(b"PK\6\6")) <= len(ending) - END64.size:
        _, count, index_bytes = END64.unpack_from(ending, start)
        count = max(count, index_bytes // INDEX_BYTES_PER_MEMBER)
        limits().check("files", count, f"The archive holds {count:,} files")


def _accepted_members(zipped: ZipFile) -> list[tuple[str, ZipInfo]]:
    named = [(members.safe_name(_name(member)), member) for member in zipped.infolist()]
    accepted = [
        (name, member)
        for name, member in named
        if name and not member.filename.endswith(("/", "\\")) and not is_junk(name)
    ]
    if not accepted:
        raise InputError("The archive holds no files.")
    limits().check("files", len(accepted), f"The archive holds {len(accepted):,} files")
    for name, member in accepted:
        if stat.S_ISLNK(member.external_attr >> 16):
            raise members.link_refused(name)
        if member.flag_bits & ENCRYPTED:
            raise InputError("The zip is protected by a password. Zip it again without one.")
    return accepted


def _name(member: ZipInfo) -> str:
    if not member.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 names without saying so
            return member.filename.encode("cp437").decode()
    return member.filename


def _blocks(zipped: ZipFile, member: ZipInfo) -> Iterator[bytes]:
    # `zipfile` puts no bound on the memory that one block of the other methods expands to.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED, DEFLATE64):
        raise InputError("Packed with an unsupported method. Zip it again with Deflate.")
    try:
        if member.compress_type == DEFLATE64:
            yield from _deflate64_blocks(zipped, member)
        else:
            with zipped.open(member) as source:
                yield from iter(partial(source.read, members.BLOCK_BYTES), b"")
    except (*DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno != errno.EINVAL:  # a seek to a bad offset
            raise
        raise InputError("Damaged inside the zip.") from error


def _deflate64_blocks(zipped: ZipFile, member: ZipInfo) -> Iterator[bytes]:
    packed = copy.copy(member)  # `zipfile` lacks the method, but hands over a stored file's bytes
    packed.compress_type, packed.file_size = ZIP_STORED, member.compress_size
    del packed.CRC
    inflater, size, checksum = Inflater(), 0, 0
    with zipped.open(packed) as source:
        while piece := source.read(DEFLATE64_BLOCK_BYTES):
            block = inflater.inflate(piece)
            size, checksum = size + len(block), zlib.crc32(block, checksum)
            if size > member.file_size:
                raise BadZipFile
            yield from [block] if block else ()
    if (size, checksum) != (member.file_size, member.CRC):
        raise BadZipFile
