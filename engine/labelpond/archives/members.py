"""What holds for a member of any archive."""

import errno
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from labelpond.errors import InputError
from labelpond.limits import limits

BLOCK_BYTES = 1 << 20
# Masks and tables shrink a thousandfold, so the expansion limit only applies past this size.
ALWAYS_UNPACKED_BYTES = 1 << 30
DEEPEST_FOLDER = 64


class RefusedMember(InputError):
    """`cause` leaves out the member's name, which may be a patient's."""

    def __init__(self, cause: str, name: str) -> None:
        super().__init__(f"{cause} At fault: {name[:200]!r}.")
        self.cause = cause


def safe_name(path: str) -> str:
    """Return a relative POSIX path that stays inside whatever folder it is joined to."""
    name = path.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if ".." in parts or re.match(r"/|[A-Za-z]:/", name) or "\0" in name:
        raise RefusedMember("The upload holds a path that leads outside it.", name)
    if len(parts) > DEEPEST_FOLDER:
        raise RefusedMember(f"The upload nests more than {DEEPEST_FOLDER} folders.", name)
    return "/".join(parts)


def link_refused(name: str) -> InputError:
    return RefusedMember("The archive holds a link. Pack the file itself instead.", name)


def check_expansion(unpacked: int, packed: int, largest: str) -> None:
    if unpacked <= ALWAYS_UNPACKED_BYTES:
        return
    ratio = unpacked / packed
    try:
        limits().check("expansion", ratio, f"The archive expands {ratio:,.0f} times")
    except InputError as error:
        raise RefusedMember(str(error), largest) from None


def check_disk(needed: int, folder: Path) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise InputError(f"Unpacking needs {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} are free.")


def write_member(blocks: Iterable[bytes], target: Path) -> Iterator[int]:
    """Write a file, yielding the size of each block. A file that fails is removed."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = target.open("xb")
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError("Another file in the archive has the same name.") from error
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        raise InputError("The name is too long.") from error
    try:
        with file:
            yield from map(file.write, blocks)
    except BaseException:
        target.unlink()
        raise
