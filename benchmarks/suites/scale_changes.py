"""Single changes to large sets of labels: their CPU time, and the disk that they take.

The labels are long-tailed, with four tags for each photo, in an SQLite installation. A rename and a
correction are whole requests, and each makes a version. Each time is the median of 21 changes, and
each size their mean. Reading afresh is what a process pays that has not seen the dataset before.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Check
from benchmarks.scale.growth import in_installation

SIZES = ((20_000, 20_000), (1_000_000, 300))
SMALL_CHANGES = ("Rename a concept", "Correct one photo")


def run() -> Iterator[Check]:
    for photos, concepts in SIZES:
        with TemporaryDirectory() as home:
            function = "benchmarks.scale.changes:measure"
            costs, peak = in_installation(Path(home), function, photos, concepts)
        size = f"{photos:,} photos by {concepts:,} concepts"
        for action, (seconds, stored) in costs.items():
            measured = f"{seconds * 1000:,.0f} ms" + (
                f", {stored / 1000:,.1f} KB" if stored else ""
            )
            verdict = ()
            if action in SMALL_CHANGES and concepts == photos:
                verdict = ("< 100 ms, < 10 KB", seconds < 0.1 and stored < 10_000)
            elif action == "Tag 10,000 photos":
                verdict = ("< 1 s", seconds < 1)
            yield Check(f"{action}, {size}", measured, *verdict)
        yield Check(f"Peak memory, {size}", f"{peak / 1e6:,.0f} MB", "< 3 GB", peak < 3e9)
