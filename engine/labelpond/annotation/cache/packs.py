"""Packs: files of vectors that appear whole, never change, and may be deleted at any time."""

import os
import time
import uuid
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError

SUFFIX = ".pack1"  # the number is the format's version
ABANDONED_AFTER_SECONDS = 3600
MOST_SMALL_PACKS = 64
FULL_BYTES = 32 * 2**20
MERGED_BYTES = 4 * FULL_BYTES


@dataclass(frozen=True)
class Pack:
    digests: np.ndarray
    vectors: np.ndarray
    backend: str = ""  # what computed the vectors

    def write_to(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{uuid.uuid4().hex}.draft"
        save_arrays(
            draft, {"digests": self.digests, "vectors": self.vectors}, {"backend": self.backend}
        )
        draft.rename(draft.with_suffix(SUFFIX))


def read_pack(path: Path) -> Pack | None:
    """Read a pack, or return None if it is gone.

    A damaged one is deleted, since its vectors can be computed again.
    """
    try:
        arrays, header = load_arrays(path)
        return Pack(arrays["digests"], arrays["vectors"], header.get("backend", ""))
    except (FileNotFoundError, InputError):
        path.unlink(missing_ok=True)
        return None


def pack_names(folder: Path) -> set[str]:
    # A Path for each of thousands of packs would cost more than the listing.
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208
    return {name for name in names if name.endswith(SUFFIX)}


def compact(folder: Path) -> None:
    """Merge the small packs once there are many, since each look-up lists them all."""
    names = pack_names(folder)
    if len(names) < MOST_SMALL_PACKS:
        return
    with suppress(Timeout, FileNotFoundError), rewriting(folder, wait_seconds=0):
        small = [path for name in names if (path := folder / name).stat().st_size < FULL_BYTES]
        if len(small) >= MOST_SMALL_PACKS:
            _merge(small)


def rewriting(folder: Path, wait_seconds: float = -1) -> BaseFileLock:
    """Return the lock under which packs are replaced.

    One process at a time replaces packs, or a merge could bring back pruned vectors.
    """
    return FileLock(folder.with_name(f"{folder.name}.lock"), wait_seconds)


def _merge(paths: list[Path]) -> None:
    alike: dict[str, dict[Path, Pack]] = defaultdict(dict)
    total_bytes = 0
    for path in paths:
        if total_bytes < MERGED_BYTES and (pack := read_pack(path)):
            # Copies, since each mapped pack holds a file open.
            alike[pack.backend][path] = Pack(pack.digests.copy(), pack.vectors.copy())
            total_bytes += pack.vectors.nbytes
    for backend, packs in alike.items():
        digests = np.concatenate([pack.digests for pack in packs.values()])
        vectors = np.concatenate([pack.vectors for pack in packs.values()])
        # The replacement comes first, so that each vector is on the disk at every moment.
        Pack(digests, vectors, backend).write_to(paths[0].parent)
        for path in packs:
            path.unlink(missing_ok=True)


def remove_abandoned_drafts(folder: Path) -> None:
    """Delete the drafts that killed writers left behind."""
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            if (
                path.suffix != SUFFIX
                and time.time() - path.stat().st_mtime > ABANDONED_AFTER_SECONDS
            ):
                path.unlink()
