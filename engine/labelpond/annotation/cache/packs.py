"""Packs: files of vectors that appear whole, never change, and may be deleted at any time."""

import os
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError

SUFFIX = ".pack1"  # the number is the format's version
ABANDONED_AFTER_SECONDS = 3600


@dataclass(frozen=True)
class Pack:
    digests: np.ndarray
    vectors: np.ndarray

    def write_to(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{uuid.uuid4().hex}.draft"
        save_arrays(draft, {"digests": self.digests, "vectors": self.vectors})
        draft.rename(draft.with_suffix(SUFFIX))


def read_pack(path: Path) -> Pack | None:
    """None if it is gone. A damaged one is deleted: its vectors can be computed again."""
    try:
        return Pack(**load_arrays(path)[0])
    except (FileNotFoundError, InputError):
        path.unlink(missing_ok=True)
        return None


def pack_names(folder: Path) -> set[str]:
    # A Path for each of thousands of packs would cost more than the listing.
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208
    return {name for name in names if name.endswith(SUFFIX)}


def remove_abandoned_drafts(folder: Path) -> None:
    """Deletes what killed writers left behind."""
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            if (
                path.suffix != SUFFIX
                and time.time() - path.stat().st_mtime > ABANDONED_AFTER_SECONDS
            ):
                path.unlink()
