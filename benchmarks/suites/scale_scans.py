"""Jobs and pages at 250 scans against 25, on PostgreSQL. `BENCHMARK_SCANS=2500` sets the former.

The scans are shifted copies of BraTS's FLAIR scans and masks, thinned to 3 mm so that the suite
takes minutes. A task holds one scan, so the segmentation suites give the memory at full size. The
model is `trained`, fitted on four scans. The method is otherwise that of `scale_photos`.
"""

import os
from collections.abc import Iterator

from benchmarks.harness import Check
from benchmarks.scale.growth import (
    Costs,
    Visits,
    in_installation,
    job_checks,
    memory_check,
    page_checks,
)
from benchmarks.scale.live import installed
from tests.drills.cluster import Team

BUILD, VISIT = "benchmarks.scale.scans:build", "benchmarks.scale.scans:visit"


def measure(count: int) -> tuple[Costs, Visits]:
    with installed(Team) as team:
        team.commands, database = {}, team.variables["DATABASE_URL"]  # the database alone
        with team:
            costs, preview = in_installation(team.home, BUILD, count, database=database)
            return costs, preview | in_installation(team.home, VISIT, database=database)


def run() -> Iterator[Check]:
    count = int(os.environ.get("BENCHMARK_SCANS", "250"))
    (costs, few_pages), (large_costs, pages) = map(measure, (count // 10, count))
    yield from job_checks(
        costs, large_costs, f"{count:,} scans against {count // 10:,}", list(costs)
    )
    yield memory_check("The worker", max(cost.peak_bytes for cost in large_costs.values()))
    yield from page_checks(few_pages, pages)
