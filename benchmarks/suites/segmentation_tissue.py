"""`tissue` beside three-class Atropos on the three IBSR scans, which are its development set.

Both read the scan and write the labels, on one thread, after a warm-up. CSF is not scored: these
raters put sulcal CSF into grey matter. The healthy whole head of `heads` is then given a neck,
Rician noise of 5% and a coil's field that is three times brighter on one side, in four directions.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import degraded
from benchmarks.atropos import atropos, overlap
from benchmarks.harness import Check, cpu_seconds, real_data
from labelpond.progress import unreported
from labelpond.segmentation.pipeline import run_case
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import find_cases, load_case, read_volume
from labelpond.segmentation.volume import Volume

LABELS = {"grey": 2, "white": 3}


def run() -> Iterator[Check]:
    yield from beside_atropos()
    yield from whole_head()


def whole_head() -> Iterator[Check]:
    def volumes_ml(scan: Volume) -> np.ndarray:
        labels = PRESETS["tissue"].segment(prepare({"t1": scan}), 0, unreported).labels
        return np.bincount(labels.ravel())[list(LABELS.values())] * scan.voxel_ml

    scan = load_case(find_cases(real_data("heads") / "healthy")[0][0]).scans["t1"]
    clean, changes = volumes_ml(scan), []
    for rng in map(np.random.default_rng, range(10, 14)):
        copy = degraded.noisy(degraded.biased(degraded.with_neck(scan, 80), rng, 3), 0.05, rng)
        changes.append(100 * np.abs(volumes_ml(copy) / clean - 1))
    for name, ml, worst in zip(LABELS, clean, np.max(changes, axis=0), strict=True):
        measured = f"{worst:.1f}% of {ml:.0f} ml"
        yield Check(
            f"A degraded whole head, {name} matter's largest change", measured, "3%", worst <= 3
        )


def beside_atropos() -> Iterator[Check]:
    import ants  # noqa: F401 (so that importing it is not timed)

    cases, _ = find_cases(real_data("ibsr"))
    seconds, dice = np.zeros((len(cases), 2)), np.zeros((len(cases), 2, len(LABELS)))
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        out = Path(folder) / "labels.nii.gz"
        for row, case in enumerate(cases):
            (scan,) = real_data("ibsr").glob(f"*/{case.name}.nii.gz")
            ours = partial(run_case, replace(case, mask=None), PRESETS["tissue"], 0, out)
            truth = read_volume(case.mask).data
            for column, (work, repeats) in enumerate(
                [(ours, 2), (partial(atropos, scan, 3, out), 1)]
            ):
                seconds[row, column] = cpu_seconds(work, repeats)
                found = read_volume(out).data
                dice[row, column] = [overlap(found == k, truth == k) for k in LABELS.values()]
    for name, (ours, theirs) in zip(LABELS, dice.mean(axis=0).T, strict=True):
        measured = f"{ours:.3f}; Atropos {theirs:.3f}"
        yield Check(f"`tissue` on IBSR, {name} matter Dice", measured, "no worse", ours >= theirs)
    ours, theirs = seconds.mean(axis=0)
    measured = f"{ours:.2f} s; Atropos {theirs:.1f} s: {theirs / ours:.0f} times"
    yield Check("`tissue`, CPU time a scan", measured, "5 times faster", theirs >= 5 * ours)
