"""Jobs and pages at 250 scans against 25.

The scans are shifted copies of BraTS's FLAIR scans and masks, thinned to 3 mm so that the suite
takes minutes. A task holds one scan, so the segmentation suites give the memory at full size. The
model is `trained`, fitted on four scans. The method is otherwise that of `scale_photos`, whose
targets for pages are about photos; here a report shows every case, so they are only reported.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Check
from benchmarks.scale.growth import Costs, Visits, in_installation, job_checks, page_checks


def measure(count: int) -> tuple[Costs, Visits]:
    with TemporaryDirectory() as home:
        costs, preview = in_installation(Path(home), "benchmarks.scale.scans:build", count)
        return costs, preview | in_installation(Path(home), "benchmarks.scale.scans:visit")


def run() -> Iterator[Check]:
    (costs, few_pages), (large_costs, pages) = map(measure, (25, 250))
    yield from job_checks(costs, large_costs, "250 scans against 25", list(costs))
    for check in page_checks(few_pages, pages, "Pages"):
        yield Check(check.name, check.measured)
