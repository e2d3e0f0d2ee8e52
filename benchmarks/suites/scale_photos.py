"""Jobs at 100,000 photos against 10,000, and pages at 100,000 against 1,000, with 300 concepts.

The photos are distinct crops of Corel-5k's, half of them for testing. Each size has an SQLite
installation of its own. Its jobs run through the workers' code in one process with one thread,
which notes each task's CPU time and peak resident memory. The model is `pda-cedd`, fitted on 2,000
other crops. `labelpond backup` and `restore`, timed by the clock, then move it to PostgreSQL.

The pages are every route that answers a GET about photos, the API's too, some also with their
filters. Each time is the least of five requests, by the clock. A web process remembers a few sums
over whole matrices, so the slowest first visit is given as well. The large dataset has about 18,000
near duplicates, which `insights` and `import-report` have to show.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Check
from benchmarks.scale.growth import Cost, Costs, Visits, in_installation, job_checks, page_checks
from benchmarks.scale.live import installed, wall_seconds
from tests.drills.cluster import LABELPOND, Embedded, Team

LINEAR = ["Import", "Describe", "Apply a model", "Score", "Export scores, tags and sidecars"]
BUILD, VISIT = "benchmarks.scale.photos:build", "benchmarks.scale.photos:visit"


def measure(count: int) -> tuple[Costs, dict[str, Visits]]:
    with installed(Embedded) as first, installed(Team) as moved:
        costs, preview = in_installation(first.home, BUILD, count)
        costs["Back up"] = command(first, "backup", first.folder / "backup")
        pages = {"SQLite": preview | in_installation(first.home, VISIT)}
        moved.commands = {}  # the database alone
        with moved:
            costs["Restore into PostgreSQL"] = command(moved, "restore", first.folder / "backup")
            database = moved.variables["DATABASE_URL"]
            pages["PostgreSQL"] = in_installation(moved.home, VISIT, database=database)
    return costs, pages


def command(cluster: Embedded, *arguments: str | Path) -> Cost:
    return Cost(wall_seconds(lambda: cluster.call(LABELPOND, *arguments).check_returncode()))


def run() -> Iterator[Check]:
    (_, few_pages), (costs, _), (large_costs, pages) = map(measure, (1000, 10_000, 100_000))
    yield from job_checks(costs, large_costs, "100,000 photos against 10,000", LINEAR)
    for database, visits in pages.items():
        yield from page_checks(few_pages[database], visits, f"Pages on {database}")
