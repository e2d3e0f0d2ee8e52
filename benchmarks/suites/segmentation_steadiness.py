"""`tumour` on degraded copies of the 25 BraTS patients, and its confidence against Dice.

Movement is 8 mm and 8° of each contrast but FLAIR, each in its own direction. A bias field is a
coil's, twice as bright across 160 mm, and differs between contrasts. An added lesion is a ball of
12 mm with the tumour's median brightness, and is found if half of it is marked. Mirrored copies
are made from patients whose tumour keeps to one side. Confidence is ranked over the clean, moved,
biased, cropped, T2-only and noisy 7 mm copies, and the 11 LGG patients. All are development data.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits

from benchmarks import degraded
from benchmarks.atropos import overlap
from benchmarks.harness import Check, real_data
from labelpond.progress import unreported
from labelpond.segmentation.grids import average_onto
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import find_cases, load_case
from labelpond.segmentation.volume import LoadedCase, Volume

TUMOUR = PRESETS["tumour"]
POOR_DICE = 0.6


@dataclass(frozen=True)
class Result:
    voxels: int
    dice: float
    confidence: float


def run() -> Iterator[Check]:
    results, shares = defaultdict(list), defaultdict(list)
    with threadpool_limits(1):
        for number, files in enumerate(find_cases(real_data("brats"))[0]):
            case, rng = load_case(files), np.random.default_rng(number)
            for seed in range(4):
                results[seed].append(result_of(case.scans, case.mask, seed))
            for name, scans in copies(case, rng):
                results[name].append(result_of(scans, case.mask))
            for name, share in lesion_trials(case, rng):
                shares[name].append(share)
        for case in map(load_case, find_cases(real_data("lgg"))[0]):
            results["lgg"].append(result_of(case.scans, case.mask))
    yield volume_change("over seeds 0 to 3", [results[seed] for seed in range(4)], 2)
    yield volume_change("after movement", [results[0], results["moved"]], 10)
    yield volume_change("under a bias field", [results[0], results["biased"]], 10)
    for name, target in (("T2 alone", 0.75), ("Cropped by 30%", None), ("Noisy 7 mm FLAIR", None)):
        mean = np.mean([result.dice for result in results[name]])
        yield Check(f"{name}, Dice", f"{mean:.3f}", str(target or ""), target and mean >= target)
    yield from lesion_checks(shares)
    ranked = [each for name in results.keys() - {1, 2, 3} for each in results[name]]
    yield from confidence_checks(ranked)


def mask_of(scans: Mapping[str, Volume], grid: Volume, seed: int = 0) -> tuple[np.ndarray, float]:
    found = TUMOUR.segment(prepare(scans), seed, unreported)
    labels = replace(scans[TUMOUR.main_contrast(scans)], data=found.labels)
    return average_onto(labels, grid) > 0.5, found.confidence


def result_of(scans: Mapping[str, Volume], reference: Volume, seed: int = 0) -> Result:
    mask, confidence = mask_of(scans, reference, seed)
    return Result(np.count_nonzero(mask), overlap(mask, reference.data > 0), confidence)


def copies(case: LoadedCase, rng: np.random.Generator) -> Iterator[tuple[str, dict[str, Volume]]]:
    scans, flair = case.scans, case.scans["flair"]
    moved = {
        name: degraded.moved(scan, degraded.movement(scan, 8, 8, rng))
        for name, scan in scans.items()
        if name != "flair"
    }
    yield "moved", scans | moved
    yield "biased", {name: degraded.biased(scan, rng) for name, scan in scans.items()}
    yield "T2 alone", {"t2": scans["t2"]}
    yield "Cropped by 30%", {name: degraded.cropped(scan, 0.3) for name, scan in scans.items()}
    noisy = replace(flair, data=degraded.noisy(flair, 0.15, rng).data * (flair.data > 0))
    yield "Noisy 7 mm FLAIR", {"flair": degraded.thickened(noisy, 7)}


def lesion_trials(case: LoadedCase, rng: np.random.Generator) -> Iterator[tuple[str, float]]:
    scans, ball = degraded.with_lesion(case.scans, case.mask, 12, rng)
    yield "added", mask_of(scans, case.mask)[0][ball].mean()
    if not all(half.any() for half in np.split(case.mask.data, 2)):
        healthy = degraded.mirrored(case.scans, case.mask, diseased=False)
        yield "healthy", mask_of(healthy, case.mask)[0].any()
        both = degraded.mirrored({**case.scans, "seg": case.mask}, case.mask, diseased=True)
        reference = both.pop("seg")
        yield "bilateral", result_of(both, reference).dice


def volume_change(name: str, runs: list[list[Result]], target: float) -> Check:
    volumes = np.array([[result.voxels for result in patients] for patients in runs])
    change = 100 * np.ptp(volumes, axis=0) / volumes[0]
    measured = f"{change.max():.1f}% (median {np.median(change):.1f}%)"
    title = f"Change in volume {name}, the worst patient"
    return Check(title, measured, f"{target}%", change.max() <= target)


def lesion_checks(shares: Mapping[str, list[float]]) -> Iterator[Check]:
    found, marked = np.greater(shares["added"], 0.5), shares["healthy"]
    measured = f"{found.sum()} of {len(found)}"
    yield Check("Added lesions of 12 mm found", measured, "80%", found.mean() >= 0.8)
    measured = f"{sum(marked)} of {len(marked)}"
    yield Check("Mirrored healthy sides with a tumour marked", measured, "none", not any(marked))
    yield Check("Mirrored tumours, Dice", f"{np.mean(shares['bilateral']):.3f}")


def confidence_checks(results: list[Result]) -> Iterator[Check]:
    dice, confidence = np.array([(result.dice, result.confidence) for result in results]).T
    rho = spearmanr(confidence, dice).statistic
    yield Check(f"Confidence against Dice, {len(dice)} results", f"{rho:.2f}", "0.75", rho >= 0.75)
    caught = (confidence <= np.quantile(confidence, 0.2))[dice < POOR_DICE]
    title = f"Results under Dice {POOR_DICE} that are in the least confident fifth"
    yield Check(title, f"{caught.sum()} of {len(caught)}", "80%", caught.mean() >= 0.8)
    yield Check("Confidence's mean distance from Dice", f"{np.abs(confidence - dice).mean():.3f}")
