"""`tumour` and `glioma`: mean Dice over patients, raw heads, and the cost beside Atropos.

The 25 BraTS and 11 LGG patients and the heads are the development set. BraTS's T1, T1ce and T2 are
stored at 2 mm, which blurs thin enhancing rims. Five BraTS networks, fused, give the raw glioma 30
ml, of which 9.3 are core and 6.8 enhance. Cost and Atropos's Dice are measured on the first three
BraTS cases only, with all four contrasts stored at 1 mm. Each tool has a process of its own and one
thread, reads the scans and writes its labels; `tumour` also writes its probability map. Atropos
fits four classes to FLAIR; its mask is the brightest one's largest part.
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
from labelpond.segmentation.known_schemas import BRATS
from labelpond.segmentation.methods.base import Method
from labelpond.segmentation.pipeline import run_case
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import find_cases, load_case, read_volume, write_volume
from labelpond.segmentation.volume import Volume
from labelpond.settings import override

TIMED_CASES = 3
# Name, preset, settings, whether FLAIR is used alone, and the targets for its regions.
BRATS_RUNS = [
    ("`glioma` on BraTS", "glioma", {}, False, (0.875, 0.72, 0.70)),
    ("`tumour`, FLAIR alone", "tumour", {}, True, (0.78,)),
    ("`tumour`, `model=otsu classes=2`", "tumour", {"model": "otsu", "classes": 2}, False, (None,)),
    ("`paper` on BraTS", "paper", {}, True, (None,)),
]
LGG_RUNS = [("`tumour` on LGG (skull, slices)", "tumour", {}, False, (0.8,))]


def run() -> Iterator[Check]:
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        yield from accuracy("brats", BRATS_RUNS)
        yield from accuracy("lgg", LGG_RUNS)
        yield from heads()
        yield from cost(Path(folder))


def accuracy(dataset: str, runs: list[tuple]) -> Iterator[Check]:
    scores: dict[str, list[list[float]]] = {name: [] for name, *_ in runs}
    for case in map(load_case, find_cases(real_data(dataset))[0]):
        for name, preset, settings, alone, targets in runs:
            scans = {"flair": case.scans["flair"]} if alone else case.scans
            labels = _labels(override(PRESETS[preset], settings), scans)
            regions = BRATS.regions[: len(targets)]
            scores[name].append(
                [overlap(one.of(labels), one.of(case.mask.data)) for one in regions]
            )
    for name, *_, targets in runs:
        columns = zip(BRATS.regions, np.transpose(scores[name]), targets, strict=False)
        for region, dice, target in columns:
            measured = f"{dice.mean():.3f} (median {np.median(dice):.3f})"
            met = target and dice.mean() >= target
            yield Check(f"{name}, {region.name}", measured, str(target or ""), met)


def heads() -> Iterator[Check]:
    for case in map(load_case, find_cases(real_data("heads"))[0]):
        if "flair" not in case.scans:
            continue
        voxel_ml = case.scans["flair"].spacing_mm.prod() / 1000
        if "t1ce" in case.scans:
            labels = _labels(PRESETS["glioma"], case.scans)
            whole, *parts = (region.of(labels).sum() * voxel_ml for region in BRATS.regions)
            measured = "{:.1f} ml; core {:.1f}, enhancing {:.1f}".format(whole, *parts)
            yield Check(f"`glioma` on {case.name}", measured, "24 to 36 ml", 24 <= whole <= 36)
            two = {contrast: case.scans[contrast] for contrast in ("flair", "t2")}
            whole = _labels(PRESETS["tumour"], two).sum() * voxel_ml
            name = "`tumour` on its FLAIR and T2"
            yield Check(name, f"{whole:.1f} ml", "24 to 36 ml", 24 <= whole <= 36)
        else:
            whole = _labels(PRESETS["tumour"], case.scans).sum() * voxel_ml
            name = f"`tumour` on {case.name} (multiple sclerosis)"
            yield Check(name, f"{whole:.1f} ml", "none", not whole)


def _labels(method: Method, scans: dict[str, Volume]) -> np.ndarray:
    return method.segment(prepare(scans), 0, unreported).labels


def cost(folder: Path) -> Iterator[Check]:
    _apart(_store_at_full_size, folder)
    cases = sorted(folder.iterdir())
    ours, our_gb = _apart(_measure, _tumour, cases)
    theirs, their_gb = _apart(_measure, _atropos, cases)
    measured = f"{ours:.2f} s; Atropos {theirs:.1f} s: {theirs / ours:.0f} times"
    yield Check("`tumour`, CPU time a case", measured, "25 times less", theirs >= 25 * ours)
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
