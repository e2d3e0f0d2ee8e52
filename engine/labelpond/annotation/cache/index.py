"""Which pack holds which photo's vector, remembered for the life of the process."""

import threading
from functools import lru_cache
from pathlib import Path

import numpy as np

from labelpond.annotation.cache.packs import pack_names, read_pack
from labelpond.annotation.digests import as_keys

ABSENT = -1


class PackIndex:
    """An index reads each pack's hashes once, and keeps 40 bytes per vector.

    Hashes lie in sorted runs, each under half the size of the one before, so adding a pack never
    sorts everything again and a look-up searches only a few runs.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._names: list[str] = []
        self._runs: list[tuple[np.ndarray, np.ndarray]] = []  # keys, and their packs and rows

    def locate(self, digests: np.ndarray) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Return the names of all packs, and each digest's pack number and row, or ABSENT."""
        wanted = as_keys(digests)
        found = np.full((len(wanted), 2), ABSENT, np.int32)
        with self._lock:
            self._refresh()
            for keys, places in self._runs:
                closest = keys.searchsorted(wanted).clip(max=len(keys) - 1)
                matches = keys[closest] == wanted
                found[matches] = places[closest[matches]]
            return self._names, found[:, 0], found[:, 1]

    def _refresh(self) -> None:
        on_disk = pack_names(self._folder)
        if not on_disk.issuperset(self._names):
            self._names, self._runs = [], []
        for name in on_disk.difference(self._names):
            if pack := read_pack(self._folder / name):
                self._add(name, as_keys(pack.digests))

    def _add(self, name: str, keys: np.ndarray) -> None:
        places = np.empty((len(keys), 2), np.int32)
        places[:, 0], places[:, 1] = len(self._names), np.arange(len(keys))
        while self._runs and len(self._runs[-1][0]) <= 2 * len(keys):
            older_keys, older_places = self._runs.pop()
            keys, places = np.concatenate([older_keys, keys]), np.vstack([older_places, places])
        order = keys.argsort(kind="stable")
        self._runs.append((keys[order], places[order]))
        self._names.append(name)


@lru_cache(maxsize=64)
def index_of(folder: Path) -> PackIndex:
    return PackIndex(folder)
