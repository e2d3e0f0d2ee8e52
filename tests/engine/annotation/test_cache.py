import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

import numpy as np
import pytest
from filelock import Timeout

from labelpond.annotation.cache import MissingVectors, VectorCache, index, packs
from labelpond.annotation.descriptors import DESCRIPTORS

CEDD = DESCRIPTORS["cedd"]


@pytest.fixture
def cache(tmp_path):
    return VectorCache(tmp_path / "vectors")


def hashes(numbers):
    # The trailing zeros matter: NumPy's byte strings treat them as padding.
    return [f"{number:04x}".ljust(64, "0") for number in numbers]


def store(cache, numbers):
    cache.store(CEDD, hashes(numbers), np.array(numbers, np.int16)[:, None])


def loaded(cache, numbers):
    return cache.load([CEDD], hashes(numbers))[CEDD].ravel().tolist()


def test_vectors_come_back_in_the_order_asked(cache):
    for numbers in ([5, 0, 256], [1], [7, 5]):
        store(cache, numbers)
    assert loaded(cache, [7, 0, 5, 1, 256, 0]) == [7, 0, 5, 1, 256, 0]
    assert cache.missing([CEDD], hashes([0, 2, 999])) == set(hashes([2, 999]))
    with pytest.raises(MissingVectors):
        loaded(cache, [0, 2])


def test_a_new_descriptor_version_reuses_nothing(cache, monkeypatch):
    store(cache, [1])
    monkeypatch.setattr(type(CEDD), "version", 2)
    assert cache.missing([CEDD], hashes([1])) == set(hashes([1]))


def test_each_pack_is_indexed_once(cache, monkeypatch):
    reads, read_pack = [], index.read_pack
    monkeypatch.setattr(index, "read_pack", lambda path: reads.append(path) or read_pack(path))
    for number in range(30):
        store(cache, [number])
        assert not VectorCache(cache.folder).missing([CEDD], hashes(range(number + 1)))
    assert len(reads) == 30


def test_keep_only_frees_the_disk(cache):
    store(cache, [1, 2])
    store(cache, [3])
    assert loaded(cache, [1, 2, 3]) == [1, 2, 3]
    cache.keep_only(set(hashes([2])))
    assert cache.missing([CEDD], hashes([1, 2, 3])) == set(hashes([1, 3]))
    assert loaded(cache, [2]) == [2]
    cache.keep_only(set())
    assert not list(cache.folder.glob("*/*"))


def test_only_abandoned_drafts_are_removed(cache):
    store(cache, [1])
    old, fresh = (cache.folder / CEDD.cache_key / f"{name}.draft" for name in ("old", "fresh"))
    old.touch()
    fresh.touch()
    os.utime(old, (0, 0))
    cache.keep_only(set())
    assert list(cache.folder.glob("*/*")) == [fresh]


def test_a_damaged_pack_counts_as_missing(cache):
    store(cache, [1])
    (pack,) = cache.folder.glob("*/*")
    pack.write_bytes(pack.read_bytes()[:-1])
    assert cache.missing([CEDD], hashes([1])) == set(hashes([1]))


def test_a_reader_outlasts_a_pruner_that_replaces_every_pack_it_finds(cache, monkeypatch):
    store(cache, range(20))
    kept, list_packs = list(range(20)), index.pack_names

    def list_and_then_prune(folder):
        names = list_packs(folder)
        with suppress(Timeout):
            with packs.rewriting(folder, wait_seconds=0):
                kept.pop()
            cache.keep_only(set(hashes(kept)))
        return names

    monkeypatch.setattr(index, "pack_names", list_and_then_prune)
    assert loaded(cache, [0, 1]) == [0, 1]
    assert len(kept) < 20


def test_readers_writers_and_pruning_run_side_by_side(cache):
    evens = list(range(0, 200, 2))
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        jobs = []
        for even in evens:
            pair = np.array([[even], [even + 1]], np.int16)
            jobs.append(pool.submit(cache.store, CEDD, hashes([even, even + 1]), pair))
            jobs.append(pool.submit(cache.keep_only, set(hashes(evens))))
        for done, job in enumerate(jobs[::2], start=1):
            job.result()
            assert loaded(cache, evens[:done]) == evens[:done]
        assert not any(job.exception() for job in jobs)
