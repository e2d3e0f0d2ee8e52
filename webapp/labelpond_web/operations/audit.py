"""Checking the stored files against the database."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from labelpond.files import sha256_of
from labelpond.parallel import chunked
from labelpond.progress import Progress, unreported
from labelpond_web.jobs import store
from labelpond_web.operations.housekeeping import stale_job_folders


@dataclass(frozen=True)
class Audit:
    checked: int
    missing: list[Path]
    damaged: list[Path]  # the content does not have the hash that names it
    orphaned: list[Path]

    @property
    def is_clean(self) -> bool:
        return not (self.missing or self.damaged or self.orphaned)


def audit(*, read_content: bool = True, progress: Progress = unreported) -> Audit:
    """Safe while the site is in use: whatever looks wrong is looked at a second time."""
    stored, referenced = set(store.stored_keys()), store.referenced_keys()
    absent = [key for key in referenced - stored if not store.path_of(key).exists()]
    unused = stored - referenced - _still_referenced(stored - referenced)
    present = sorted(stored & referenced) if read_content else []
    damaged = []
    for done, key in enumerate(present, start=1):
        damaged += [] if is_intact(store.path_of(key)) else [key]
        progress(done / len(present))
    return Audit(
        len(referenced),
        sorted(map(store.path_of, _still_referenced(absent))),
        sorted(map(store.path_of, _still_referenced(damaged))),
        sorted([*filter(Path.exists, map(store.path_of, unused)), *stale_job_folders()]),
    )


def is_intact(path: Path) -> bool:
    try:
        return path.name.startswith(sha256_of(path))
    except OSError:
        return False


def _still_referenced(keys: Collection[str]) -> set[str]:
    return set[str]().union(*map(store.referenced_keys, chunked(list(keys), 500)))


def remove_orphans() -> None:
    store.collect()
    for folder in stale_job_folders():
        shutil.rmtree(folder, ignore_errors=True)
