"""Spreading chunks over this machine's cores, for the command line and notebooks."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import joblib

from labelpond.progress import Progress, unreported

Item = TypeVar("Item")
Result = TypeVar("Result")


def chunked(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def map_on_cores(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    progress: Progress = unreported,
    most: int | None = None,
) -> Iterator[Result]:
    """Map in order, with one process for each core. A single item or core stays in this process."""
    processes = max(1, min(len(items), most or joblib.cpu_count()))
    pool = joblib.Parallel(n_jobs=processes, return_as="generator", max_nbytes=None)
    for done, result in enumerate(pool(joblib.delayed(work)(item) for item in items), start=1):
        progress(done / len(items))
        yield result
