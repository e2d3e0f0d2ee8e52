"""Where Labelpond keeps its scratch files, and how it makes writes survive a power cut."""

import ctypes
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from labelpond_web.startup import SCRATCH

MOST_SYNCED_SINGLY = 8  # each waits for the disk, so one sync of everything is quicker for more

_syncfs = getattr(ctypes.CDLL(None, use_errno=True), "syncfs", None)  # Linux only


def scratch_folder(name: str) -> Path:
    """Return a folder that only Labelpond writes to, so that what is left there may be removed."""
    return settings.HOME / SCRATCH / name


def sync(paths: Iterable[Path]) -> None:
    """Wait until these files' contents, or these folders' lists of names, are on the disk.

    They must all be on one file system.
    """
    listed = list(paths)
    if _syncfs and len(listed) > MOST_SYNCED_SINGLY:
        sync_file_system(listed[0].parent)
        return
    for path in listed:
        with _opened(path) as descriptor:
            os.fsync(descriptor)


def sync_file_system(folder: Path) -> None:
    """Wait for every write to this folder's file system. One call serves any number of files."""
    if _syncfs is None:
        os.sync()
        return
    with _opened(folder) as descriptor:
        if _syncfs(descriptor):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(folder))


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
