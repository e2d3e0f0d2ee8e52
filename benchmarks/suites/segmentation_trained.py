"""The `trained` preset, cross-validated in five folds over patients.

This is `labelpond segment SCANS --folds 5` with seed 0. Its time covers six fits, and reading,
segmenting, scoring and writing every case. Dice is a patient's, over the whole volume. Both sets
are development sets: the features and defaults were chosen on them. In the moved copy of BraTS,
each contrast but FLAIR has moved by 8 mm and 8°, in training and testing alike.
"""

import json
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import degraded
from benchmarks.harness import Check, real_data
from labelpond.segmentation.reading import find_cases, load_case, write_volume

TARGETS = {"lgg": (0.65,), "brats": (0.89, 0.80, 0.76)}
LABELPOND = (sys.executable, "-c", "from labelpond_web.cli import main; main()")


def cross_validated(scans: Path) -> dict:
    with TemporaryDirectory() as out:
        command = [*LABELPOND, "segment", scans, "--folds", "5", "--out", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(out, "metrics.json").read_text())


def run() -> Iterator[Check]:
    spent = 0.0
    for name, targets in TARGETS.items():
        report = cross_validated(real_data(name))
        for (region, summary), target in zip(report["summary"].items(), targets, strict=True):
            dice = "{mean:.3f} ({low:.3f} to {high:.3f}), median {median:.3f}".format(
                **summary["dice"]
            )
            verdict = str(target), summary["dice"]["mean"] >= target
            yield Check(f"`trained` on {name}, {region}: mean Dice (95% interval)", dice, *verdict)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds, spent = usage.ru_utime + usage.ru_stime - spent, usage.ru_utime + usage.ru_stime
        yield Check(
            f"The whole run on {name}, {len(report['cases'])} patients",
            f"{seconds:.0f} CPU seconds; at most {usage.ru_maxrss / 1024:.0f} MB a process",
        )
    yield from after_movement(report["summary"])


def after_movement(still: dict) -> Iterator[Check]:
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        for case in map(load_case, find_cases(real_data("brats"))[0]):
            (target := Path(folder, case.name)).mkdir()
            for name, scan in {**case.scans, "seg": case.mask}.items():
                stays = name in ("flair", "seg")
                copy = scan if stays else degraded.moved(scan, degraded.movement(scan, 8, 8, rng))
                write_volume(copy, target / f"{case.name}_{name}.nii.gz")
        moved = cross_validated(Path(folder))["summary"]
    for region, summary in moved.items():
        dice = summary["dice"]["mean"]
        share = dice / still[region]["dice"]["mean"]
        yield Check(f"After movement, {region}", f"{dice:.3f}: {share:.1%}", "97%", share >= 0.97)
