"""Threads for work that releases the GIL, within this process's share of the cores."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

FEWEST_ROWS_PER_THREAD = 64


def thread_count() -> int:
    """Return as many threads as BLAS has, so that OMP_NUM_THREADS caps them too."""
    return min((library["num_threads"] for library in _blas().info()), default=1)


def even_slices(rows: int, most: int) -> list[slice]:
    """Cut the rows into equal slices of at most `most`, as many for each thread."""
    threads = max(1, min(thread_count(), rows // FEWEST_ROWS_PER_THREAD))
    count = threads * math.ceil(rows / (threads * most))
    return [slice(rows * index // count, rows * (index + 1) // count) for index in range(count)]


@contextmanager
def threaded_map(tasks: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """Yield a `map` that borrows BLAS's threads, and leaves BLAS one in each."""
    allowed = thread_count()
    if min(tasks, allowed) <= 1:
        yield map
        return
    with _blas().limit(limits=1):
        pool = ThreadPoolExecutor(allowed)
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
