"""Unpacking an uploaded zip or tar, in bounded memory and never outside the chosen folder."""

from pathlib import Path

from labelpond.archives import tars, zips
from labelpond.archives.members import RefusedMember, safe_name
from labelpond.errors import InputError, Problem
from labelpond.limits import limits
from labelpond.progress import Progress, unreported

__all__ = ["RefusedMember", "is_archive", "safe_name", "unpack"]

DOCUMENTS = (".xlsx", ".xlsm", ".ods", ".docx", ".pptx", ".npz")  # which are zips inside


def is_archive(path: Path) -> bool:
    """Tell by its content whether a file is an archive, since an upload may have no name."""
    if not path.is_file() or path.suffix.lower() in DOCUMENTS:
        return False
    return zips.is_zip(path) or tars.is_tar(path)


def unpack(archive: Path, folder: Path, progress: Progress = unreported) -> list[Problem]:
    """Write the archive's files, junk aside, into `folder`, and list those that failed.

    An unsafe or oversized zip is refused from its index, before anything is written. A tar has
    none, so it is refused at the member at fault, and `folder` is then for the caller to remove.
    """
    size = archive.stat().st_size
    limits().check("upload_bytes", size, f"The archive has {size:,} bytes")
    if tars.is_tar(archive):
        problems = tars.unpack(archive, folder, progress)
    elif zips.is_zip(archive):
        problems = zips.unpack(archive, folder, progress)
    else:
        raise InputError("The file is not a zip, tar or tar.gz archive.")
    progress(1.0)
    return problems
