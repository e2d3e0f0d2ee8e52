"""Threads for work that releases the GIL, within this process's share of the cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


def thread_count() -> int:
    """As many as BLAS has, so that OMP_NUM_THREADS caps them too."""
    return min((library["num_threads"] for library in _blas().info()), default=1)


@contextmanager
def threaded_map(tasks: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """Yields a `map` that borrows BLAS's threads, and leaves BLAS one in each."""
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
