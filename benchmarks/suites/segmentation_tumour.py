"""`tumour`: whole-tumour Dice a patient, and its cost beside Atropos.

The 25 BraTS and 11 LGG patients are the development set. Cost and Atropos's Dice are measured on
the first three BraTS cases only, with all four contrasts stored at 1 mm. Each tool has a process
of its own and one thread, reads the scans and writes its labels; `tumour` also writes its
probability map. Atropos fits four classes to FLAIR; its mask is the brightest one's largest part.
"""

import resource
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy import ndimage
from threadpoolctl import threadpool_limits

from benchmarks.atropos import atropos, overlap
from benchmarks.harness import Check, cpu_seconds, real_data
from labelpond.progress import unreported
from labelpond.segmentation.grids import average_onto
from labelpond.segmentation.pipeline import run_case
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import find_cases, load_case, read_volume, write_volume
from labelpond.settings import override

TIMED_CASES = 3
# Name, preset, settings, whether FLAIR is used alone, and the target.
BRATS_RUNS = [
    ("`tumour` on BraTS", "tumour", {}, False, 0.83),
    ("The same, FLAIR alone", "tumour", {}, True, 0.78),
    ("`tumour`, `model=otsu classes=2`", "tumour", {"model": "otsu", "classes": 2}, False, None),
    ("`paper` on BraTS", "paper", {}, True, None),
]


def run() -> Iterator[Check]:
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        yield from cost(Path(folder))
        yield from accuracy("brats", BRATS_RUNS)
        yield from accuracy("lgg", [("`tumour` on LGG (skull, slices)", "tumour", {}, False, None)])


def accuracy(dataset: str, runs: list[tuple]) -> Iterator[Check]:
    scores: dict[str, list[float]] = {name: [] for name, *_ in runs}
    for case in map(load_case, find_cases(real_data(dataset))[0]):
        for name, preset, settings, alone, _ in runs:
            scans = {"flair": case.scans["flair"]} if alone else case.scans
            found = override(PRESETS[preset], settings).segment(prepare(scans), 0, unreported)
            scores[name].append(overlap(found.labels > 0, case.mask.data > 0))
    for name, *_, target in runs:
        mean = np.mean(scores[name])
        measured = f"{mean:.3f} (median {np.median(scores[name]):.3f})"
        yield Check(f"{name}, Dice", measured, str(target or ""), target and mean >= target)


def cost(folder: Path) -> Iterator[Check]:
    _apart(_store_at_full_size, folder)
    cases = sorted(folder.iterdir())
    ours, our_gb = _apart(_measure, _tumour, cases)
    theirs, their_gb = _apart(_measure, _atropos, cases)
    measured = f"{ours:.2f} s; Atropos {theirs:.1f} s: {theirs / ours:.0f} times"
    yield Check("`tumour`, CPU time a case", measured, "15 times less", theirs >= 15 * ours)
    measured = f"{our_gb:.2f} GB; Atropos {their_gb:.2f} GB"
    yield Check("`tumour`, peak memory", measured, "under 1 GB", our_gb < 1)
    scores = []
    for case, files in zip(cases, find_cases(real_data("brats"))[0], strict=False):
        parts, _ = ndimage.label(read_volume(case / "atropos.nii.gz").data == 4)
        masks = (
            read_volume(case / "ours.nii.gz").data,
            parts == np.bincount(parts[parts > 0]).argmax(),
        )
        scores.append([overlap(mask > 0, read_volume(files.mask).data > 0) for mask in masks])
    ours, theirs = np.mean(scores, axis=0)
    yield Check(f"Dice on those {len(cases)} cases", f"{ours:.3f}; Atropos {theirs:.3f}")


def _store_at_full_size(folder: Path) -> None:
    for number, files in enumerate(find_cases(real_data("brats"))[0][:TIMED_CASES]):
        scans = load_case(files).scans
        (target := folder / f"case{number}" / "scans").mkdir(parents=True)
        for contrast, scan in scans.items():
            data = average_onto(scan, scans["flair"]).round().astype(np.int16)
            write_volume(replace(scans["flair"], data=data), target / f"case_{contrast}.nii.gz")


def _apart(work: Callable, *arguments: object):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _measure(tool: Callable[[Path], None], cases: list[Path]) -> tuple[float, float]:
    """Mean CPU seconds after a warm-up, and the process's peak gigabytes."""
    with threadpool_limits(1):
        if tool is _tumour:
            tool(cases[0])
        else:
            import ants  # noqa: F401 (so that importing it is not timed)
        seconds = [cpu_seconds(partial(tool, case), 1) for case in cases]
    return np.mean(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def _tumour(case: Path) -> None:
    (files,), _ = find_cases(case / "scans")
    run_case(
        files, PRESETS["tumour"], 0, case / "ours.nii.gz", probability_path=case / "map.nii.gz"
    )


def _atropos(case: Path) -> None:
    atropos(case / "scans/case_flair.nii.gz", 4, case / "atropos.nii.gz")
