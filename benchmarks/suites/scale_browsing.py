"""The photo browser's pages, tagging a selection, and opening the map, on SQLite.

The datasets have 300 concepts, and a made-up run with scores for 30. The index's vectors have only
64 values; `annotation_search` times the search itself. Times are the server's CPU time on one
thread: the least of three, and a process's first visit, which reads what later ones remember.
Opening the map is in wall time, from the start of the navigation until every point is drawn.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Check
from benchmarks.scale.growth import in_installation

SMALL, LARGE = 100_000, 1_000_000
LIMITS = {SMALL: {"tag": 1.0, "map": 1.0}, LARGE: {"tag": 1.0, "page": 0.2}}


def run() -> Iterator[Check]:
    for count, limits in LIMITS.items():
        with TemporaryDirectory() as home:
            timed = "benchmarks.scale.browsing:measure"
            times = in_installation(Path(home), timed, count, "map" in limits)
        for (kind, name), (first, later) in times.items():
            if limit := limits.get(kind):
                measured = f"{1000 * later:,.0f} ms; at first {1000 * first:,.0f} ms"
                yield Check(
                    f"{name}, {count:,} photos", measured, f"{1000 * limit:,.0f} ms", later <= limit
                )
