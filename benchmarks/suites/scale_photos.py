"""Jobs and pages at 1,000,000 photos against 100,000, with 300 concepts, on PostgreSQL.

The photos are blends of Corel-5k's, only 32 pixels wide, so the figures show the cost of their
number and not of decoding them. A fifth are for testing, and one in twenty is a near duplicate.
The preset is the default one, on stand-in vectors of the real length. One model is fitted on the
dataset itself, and a small one on 2,000 other photos.

Jobs run through the workers' code, each stage in a new process with one thread. Times are the CPU
time of that process and of its connection in the database server, so waiting for the disk is left
out. Memory is the process's resident peak, mapped files included. The pages are every route that
answers a GET about photos, the API's too, some also with their filters. Each time is the least of
five requests. A web process remembers what it has read, so first visits are given as well.

`BENCHMARK_PHOTOS` sets another size. A million photos need 30 GB of disk. With `BENCHMARK_FOLDER`,
the installations stay in that folder, and a later run goes on after the last finished stage.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.harness import Check
from benchmarks.scale.growth import job_checks, memory_check, page_checks
from benchmarks.scale.staged import StagedInstallation

MODULE = "benchmarks.scale.photos"
LINEAR_STAGES = (
    *("save", "describe", "fit", "apply", "export"),
    *("index_for_search", "index_for_teaching"),
)
SEARCHES = {"Search by a sentence": "browse?q", "Search by likeness": "browse?like"}


def run() -> Iterator[Check]:
    count = int(os.environ.get("BENCHMARK_PHOTOS", "1000000"))
    with TemporaryDirectory() as temporary:
        folder = Path(os.environ.get("BENCHMARK_FOLDER", temporary))
        with (
            StagedInstallation(folder / str(count // 10), MODULE) as small,
            StagedInstallation(folder / str(count), MODULE) as large,
        ):
            small.once("begin", count // 10)
            large.once("begin", count)
            yield from _jobs(small, large, f"{count:,} photos against {count // 10:,}")
            yield from _pages(small, large)


def _jobs(small: StagedInstallation, large: StagedInstallation, sizes: str) -> Iterator[Check]:
    costs = []
    for stage in ("read", *LINEAR_STAGES, "prepare_pages", "pages_jobs"):
        few, many = small.once(stage), large.once(stage)
        yield from job_checks(few, many, sizes, [] if stage == "pages_jobs" else list(many))
        costs += many.values()
        if stage == "read":
            small.once("visit_import")
            large.once("visit_import")
    yield memory_check("The worker", max(cost.peak_bytes for cost in costs))


def _pages(small: StagedInstallation, large: StagedInstallation) -> Iterator[Check]:
    (few, _, _), (many, screens, peak) = small.call("visit"), large.call("visit")
    yield from page_checks(few | small.once("visit_import"), many | large.once("visit_import"))
    for title, name in SEARCHES.items():
        seconds = many[name].seconds
        yield Check(title, f"{1000 * seconds:.0f} ms", "200 ms", seconds <= 0.2)
    measured = f"{1000 * median(screens):.0f} ms; the slowest {1000 * max(screens):.0f} ms"
    yield Check("The next teaching screen", measured, "500 ms", max(screens) <= 0.5)
    yield memory_check("The web process", peak)
