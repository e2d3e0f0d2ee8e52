"""Unpacking an uploaded zip, in bounded memory and never outside the chosen folder."""

import errno
import re
import shutil
import stat
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from labelpond.errors import InputError, Problem
from labelpond.files import is_junk
from labelpond.limits import limits
from labelpond.progress import Progress, unreported

BLOCK_BYTES = 1 << 20
# Masks and tables shrink a thousandfold, so the expansion limit only applies past this size.
ALWAYS_UNPACKED_BYTES = 1 << 30
DEEPEST_FOLDER = 64
ENCRYPTED, UTF8_NAME = 0x1, 0x800
DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


def unpack(archive: Path, folder: Path, progress: Progress = unreported) -> list[Problem]:
    """Writes the archive's files, junk aside, into `folder`, and lists those that it could not.

    An unsafe or oversized archive is refused from its index, before anything is written.
    """
    with _open(archive) as zipped:
        members = _accepted_members(zipped)
        folder.mkdir(parents=True, exist_ok=True)
        total = _check_size(members, archive, folder)
        done, problems = 0, []
        for name, member in members:
            try:
                for size in _extract(zipped, member, folder / name):
                    done += size
                    progress(done / total)
            except InputError as error:
                problems.append(Problem(name, str(error)))
    progress(1.0)
    return problems


def _open(archive: Path) -> ZipFile:
    try:
        return ZipFile(archive)
    except DAMAGE as error:
        with archive.open("rb") as file:
            began_as_zip = file.read(2) == b"PK"
        fault = "zip is damaged or incomplete" if began_as_zip else "file is not a zip archive"
        raise InputError(f"The {fault}.") from error


def _accepted_members(zipped: ZipFile) -> list[tuple[str, ZipInfo]]:
    named = [(_safe_name(member), member) for member in zipped.infolist()]
    members = [
        (name, member)
        for name, member in named
        if name and not member.filename.endswith(("/", "\\")) and not is_junk(name)
    ]
    if not members:
        raise InputError("The zip holds no files.")
    limits().check("files", len(members), f"The zip holds {len(members):,} files")
    for name, member in members:
        if stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"The zip holds a link, {name!r}. Zip the file itself instead.")
        if member.flag_bits & ENCRYPTED:
            raise InputError(f"{name!r} is protected by a password. Zip it again without one.")
    return members


def _safe_name(member: ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 names without saying so
            name = name.encode("cp437").decode()
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
        raise InputError(f"The zip holds a path that leads outside it: {name!r}.")
    if len(parts) > DEEPEST_FOLDER:
        raise InputError(f"The zip nests more than {DEEPEST_FOLDER} folders: {name[:80]!r}.")
    return "/".join(parts)


def _check_size(members: list[tuple[str, ZipInfo]], archive: Path, folder: Path) -> int:
    """The unpacked size. `zipfile` stops at each member's declared size, so it can be trusted."""
    total = sum(member.file_size for _, member in members)
    if total > ALWAYS_UNPACKED_BYTES:
        largest, _ = max(members, key=lambda named: named[1].file_size)
        ratio = total / archive.stat().st_size
        found = f"The zip expands {ratio:,.0f} times, its largest file being {largest!r}"
        limits().check("expansion", ratio, found)
    if total > (free := shutil.disk_usage(folder).free):
        raise InputError(f"Unpacking needs {total / 1e9:,.1f} GB, and {free / 1e9:,.1f} are free.")
    return total


def _extract(zipped: ZipFile, member: ZipInfo, target: Path) -> Iterator[int]:
    """Yields the size of each block written. A file that fails is removed."""
    # `zipfile` puts no bound on the memory that one block of the other methods expands to.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise InputError("Packed with an unsupported method. Zip it again with Deflate.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = target.open("xb")
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError("Another file in the zip has the same name.") from error
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        raise InputError("The name is too long.") from error
    try:
        with file, zipped.open(member) as source:
            while block := source.read(BLOCK_BYTES):
                yield file.write(block)
    except (*DAMAGE, OSError) as error:
        target.unlink()
        if isinstance(error, OSError) and error.errno != errno.EINVAL:  # a seek to a bad offset
            raise
        raise InputError("Damaged inside the zip.") from error
