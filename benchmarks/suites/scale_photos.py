"""Jobs at 100,000 photos against 10,000, and pages at 100,000 against 1,000, with 300 concepts.

The photos are distinct crops of Corel-5k's, half of them for testing. Each size has a PostgreSQL
installation of its own. Its jobs run through the workers' code in one process with one thread,
which notes each task's CPU time and peak resident memory; the database server's are not counted.
The preset is the default one, on stand-in vectors. One model is fitted on 2,000 other crops and
applied, and one on the dataset itself. `labelpond backup` and `restore`, timed by the clock, then
move the installation to SQLite. `BENCHMARK_PHOTOS=1000000` sets the larger size.

The pages are every route that answers a GET about photos, the API's too, some also with their
filters. Each time is the least of five requests, by the clock. A web process remembers a few sums
over whole matrices, so the slowest first visit is given as well. The large dataset has about 18,000
near duplicates, which `insights` and `import-report` have to show.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL, check_call

from benchmarks.harness import Check
from benchmarks.scale.growth import Cost, Costs, Visits, in_installation, job_checks, page_checks
from benchmarks.scale.live import installed, wall_seconds
from benchmarks.scale.stand_ins import prepared_weights
from tests.drills.cluster import LABELPOND, Embedded, Team

LINEAR = [
    *("Import", "Apply a model and score", "Export scores, tags and sidecars"),
    *("Describe by CEDD and index", "Plan", "Fit", "Tag", "Score"),
]
FEW = 1000
BUILD, VISIT = "benchmarks.scale.photos:build", "benchmarks.scale.photos:visit"


def measure(count: int, weights: Path) -> tuple[Costs, dict[str, Visits]]:
    with installed(Team) as first, installed(Embedded) as moved:
        first.commands, database = {}, first.variables["DATABASE_URL"]  # the database alone
        (first.home / "weights").symlink_to(weights)
        with first:
            costs, preview = in_installation(first.home, BUILD, count, database=database)
            costs["Back up"] = command(first, "backup", first.folder / "backup")
            pages = {"PostgreSQL": preview | in_installation(first.home, VISIT, database=database)}
        costs["Restore into SQLite"] = command(moved, "restore", first.folder / "backup")
        (moved.home / "weights").symlink_to(weights)
        pages["SQLite"] = in_installation(moved.home, VISIT)
    return costs, pages


def command(cluster: Embedded, *arguments: str | Path) -> Cost:
    return Cost(
        wall_seconds(
            lambda: check_call([LABELPOND, *arguments], env=cluster.variables, stdout=DEVNULL)
        )
    )


def run() -> Iterator[Check]:
    count, weights = int(os.environ.get("BENCHMARK_PHOTOS", "100000")), prepared_weights()
    measured = {size: measure(size, weights) for size in {FEW, count // 10, count}}
    (costs, _), (large_costs, pages), few_pages = (
        measured[count // 10],
        measured[count],
        measured[FEW][1],
    )
    yield from job_checks(costs, large_costs, f"{count:,} photos against {count // 10:,}", LINEAR)
    for database, visits in pages.items():
        yield from page_checks(few_pages[database], visits, f"Pages on {database}")
