"""Measuring a small and a large installation, each in a process of its own, and comparing them."""

import os
import pkgutil
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from django.core.management import call_command

from benchmarks.harness import Check
from labelpond_web.startup import load_site

MOST_BYTES = 3e9
ABOUT_LINEAR = 1.2
PAGE_SECONDS = 0.2
PAGES_NAMED = 5


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    peak_bytes: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.peak_bytes, other.peak_bytes))


@dataclass(frozen=True)
class Visit:
    queries: int
    seconds: float
    first_seconds: float  # before the process has remembered anything about the page


Costs = dict[str, Cost]
Visits = dict[str, Visit]


def in_installation(home: Path, function: str, *arguments: object, database: str = "") -> Any:
    """Calls "module:function" in a new process with one thread, on SQLite or that database."""
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ.update(LABELPOND_HOME=str(home), OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    if database:
        os.environ["DATABASE_URL"] = database
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_call, function, *arguments).result()


def _call(function: str, *arguments: object) -> Any:
    load_site()
    call_command("migrate", verbosity=0, skip_checks=True)
    return pkgutil.resolve_name(function)(*arguments)


def job_checks(small: Costs, large: Costs, sizes: str, stages: list[str]) -> Iterator[Check]:
    """`large` had ten times the data. The time of other stages than `stages` is only reported."""
    for stage, cost in large.items():
        ratio, limit = cost.seconds / small[stage].seconds, 10 * ABOUT_LINEAR
        measured = f"{ratio:.1f} times ({cost.seconds:.1f} s against {small[stage].seconds:.2f} s)"
        verdict = (f"≤ {limit:g} times", ratio <= limit) if stage in stages else ()
        memory = f", {cost.peak_bytes / 1e6:,.0f} MB" if cost.peak_bytes else ""
        yield Check(f"{stage}, {sizes}", measured + memory, *verdict)


def memory_check(process: str, peak: int) -> Check:
    return Check(f"{process}'s peak memory", f"{peak / 1e9:.2f} GB", "< 3 GB", peak < MOST_BYTES)


def page_checks(small: Visits, large: Visits) -> Iterator[Check]:
    assert set(small) == set(large), set(small) ^ set(large)
    of_all = f"of {len(large)}"

    def named(names: list[str]) -> str:
        return ", ".join(
            f"`{name}` {large[name].seconds * 1000:.0f} ms against {small[name].seconds * 1000:.0f}"
            for name in names[:PAGES_NAMED]
        )

    other = [name for name in large if large[name].queries != small[name].queries]
    counts = "".join(f"; `{n}` {large[n].queries} against {small[n].queries}" for n in other)
    measured = f"{len(other)} {of_all}{counts}"
    yield Check("Pages: another number of queries", measured, "none", not other)
    ratios = {name: large[name].seconds / small[name].seconds for name in large}
    by_ratio = sorted(ratios, key=ratios.__getitem__, reverse=True)
    over = sum(ratio > 2 for ratio in ratios.values())
    measured = f"{over} {of_all}. Most: {named(by_ratio)}"
    yield Check("Pages: over twice the time", measured, "none", not over)
    by_time = sorted(large, key=lambda name: large[name].seconds, reverse=True)
    over = sum(visit.seconds > PAGE_SECONDS for visit in large.values())
    measured = f"{over} {of_all}. Slowest: {named(by_time)}"
    yield Check("Pages: over 200 ms", measured, "none", not over)
    by_first = sorted(large, key=lambda name: large[name].first_seconds, reverse=True)
    measured = ", ".join(
        f"`{name}` {large[name].first_seconds * 1000:.0f} ms" for name in by_first[:PAGES_NAMED]
    )
    yield Check("Pages: the slowest on a process's first visit", measured)
