"""The default preset on 20,000 photos with 20,000 long-tailed concepts, on stand-in vectors.

Each photo has a concept of its own and three of Zipf-like frequency, and a fifth are for testing.
Figures are CPU time on one thread and peak resident memory, of the whole command or of the site's
tasks on SQLite. `BENCHMARK_CONCEPTS` sets another number of photos and concepts.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Check
from benchmarks.scale.growth import MOST_BYTES, in_installation
from benchmarks.scale.stand_ins import prepared_weights


def run() -> Iterator[Check]:
    count, weights = int(os.environ.get("BENCHMARK_CONCEPTS", "20000")), prepared_weights()
    for way in ("by_command", "on_site"):
        with TemporaryDirectory() as home:
            (Path(home) / "weights").symlink_to(weights)
            costs, mean_ap = in_installation(Path(home), f"benchmarks.scale.concepts:{way}", count)
        for stage, cost in costs.items():
            measured = f"{cost.seconds:.1f} s, {cost.peak_bytes / 1e9:.2f} GB"
            name = f"{stage}, {count:,} by {count:,}"
            yield Check(name, measured, "< 3 GB", cost.peak_bytes < MOST_BYTES)
        yield Check(f"mAP, {way.replace('_', ' ')}", f"{mean_ap:.3f}")
