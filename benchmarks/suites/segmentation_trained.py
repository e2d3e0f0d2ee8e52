"""The `trained` preset, cross-validated in five folds over patients.

This is `labelpond segment SCANS --folds 5` with seed 0. Its time covers six fits, and reading,
segmenting, scoring and writing every case. Dice is a patient's, over the whole volume. Both sets
are development sets: the features and defaults were chosen on them.
"""

import json
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Check, real_data

TARGETS = {"lgg": 0.65, "brats": 0.88}
LABELPOND = (sys.executable, "-c", "from labelpond_web.cli import main; main()")


def cross_validated(name: str) -> dict:
    with TemporaryDirectory() as out:
        command = [*LABELPOND, "segment", real_data(name), "--folds", "5", "--out", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(out, "metrics.json").read_text())


def run() -> Iterator[Check]:
    spent = 0.0
    for name, target in TARGETS.items():
        report = cross_validated(name)
        for place, (region, summary) in enumerate(report["summary"].items()):
            dice = "{mean:.3f} ({low:.3f} to {high:.3f}), median {median:.3f}".format(
                **summary["dice"]
            )
            verdict = () if place else (str(target), summary["dice"]["mean"] >= target)
            yield Check(f"`trained` on {name}, {region}: mean Dice (95% interval)", dice, *verdict)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds, spent = usage.ru_utime + usage.ru_stime - spent, usage.ru_utime + usage.ru_stime
        yield Check(
            f"The whole run on {name}, {len(report['cases'])} patients",
            f"{seconds:.0f} CPU seconds; at most {usage.ru_maxrss / 1024:.0f} MB a process",
        )
