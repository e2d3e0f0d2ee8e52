"""A segmentation run's pages at 2,500 cases against 25.

`glioma` segments four phantoms, and their rows are copied under new names, two visits for each
patient. A page reads rows and no scan, so the copies cost it what real cases would. The time is the
least of five requests, on SQLite. Downloads that hold every case are left out.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Check
from benchmarks.scale.growth import Visits, in_installation, page_checks


def measure(count: int) -> Visits:
    with TemporaryDirectory() as home:
        in_installation(Path(home), "benchmarks.scale.copied_scans:build", count)
        return in_installation(Path(home), "benchmarks.scale.copied_scans:visit")


def run() -> Iterator[Check]:
    yield from page_checks(measure(25), measure(2500))
