"""Jobs at 100,000 photos against 10,000, and pages at 100,000 against 1,000, with 300 concepts.

The photos are distinct crops of Corel-5k's, half of them for testing. Each size has an SQLite
installation of its own. Its jobs run through the workers' code in one process with one thread,
which notes each task's CPU time and peak resident memory. The model is `pda-cedd`, fitted on 2,000
other crops. The pages are every route of the URLconf that answers a GET about photos, some with
their filters too; each time is the least CPU time of five requests. A web process remembers a few
sums over whole matrices, so the slowest first visit is given as well. The large dataset has about
18,000 near duplicates, which `insights` and `import-report` have to show.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Check
from benchmarks.scale.growth import Costs, Visits, in_installation, job_checks, page_checks

LINEAR = ["Import", "Describe", "Apply a model", "Score", "Export scores, tags and sidecars"]


def measure(count: int) -> tuple[Costs, Visits]:
    with TemporaryDirectory() as home:
        costs, preview = in_installation(Path(home), "benchmarks.scale.photos:build", count)
        return costs, preview | in_installation(Path(home), "benchmarks.scale.photos:visit")


def run() -> Iterator[Check]:
    (_, few_pages), (costs, _), (large_costs, pages) = map(measure, (1000, 10_000, 100_000))
    yield from job_checks(costs, large_costs, "100,000 photos against 10,000", LINEAR)
    yield from page_checks(few_pages, pages, "100,000 photos against 1,000")
