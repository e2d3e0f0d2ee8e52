"""Preparation on the five `heads` studies and the BraTS patients, which are its development set.

Each contrast of `heads` that has a reference brain mask is outlined alone. Those masks were made by
programs: the MS patients' are tight, and the other two generous. For registration a contrast is
moved by 8 mm and 8 degrees, and the error is the mean over the corners of an 80 mm cube. On `heads`
the truth is the data's authors' own affine registration. ANTs' `Rigid` is slow, so it runs on one
pair of each kind. Times are CPU times on one thread.
"""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from nibabel.affines import from_matvec
from scipy import ndimage
from threadpoolctl import threadpool_limits

from benchmarks import degraded
from benchmarks.atropos import overlap
from benchmarks.harness import Check, cpu_seconds, real_data
from labelpond.segmentation.pipeline import run_case
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.preparation.export import RAS_TO_LPS
from labelpond.segmentation.preparation.registration import displacement_mm
from labelpond.segmentation.preparation.stages import align_visits
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import find_cases, load_case, read_volume, write_volume
from labelpond.segmentation.volume import LoadedCase, Volume


@dataclass(frozen=True)
class Pair:
    fixed: Volume
    moving: Volume
    truth: np.ndarray  # from the fixed scan's world to the moving scan's

    def error_mm(self, to_fixed: np.ndarray) -> float:
        centre = self.fixed.affine @ [*ndimage.center_of_mass(self.fixed.data), 1]
        return displacement_mm(to_fixed @ self.truth, centre[:3])

    def ours(self) -> tuple[float, float]:
        """Return the error and the time."""
        started = time.process_time()
        matrix = align_visits(self.fixed, self.moving)
        seconds = time.process_time() - started
        return self.error_mm(matrix), seconds

    def ants(self, folder: Path) -> tuple[float, float]:
        import ants

        images = []
        for scan in (self.fixed, self.moving):
            write_volume(scan, folder / "scan.nii.gz")
            images.append(ants.image_read(str(folder / "scan.nii.gz")))
        started = time.process_time()
        found = ants.registration(*images, "Rigid", outprefix=f"{folder}/", random_seed=1)
        seconds = time.process_time() - started
        return self.error_mm(np.linalg.inv(itk_matrix(found["fwdtransforms"][0]))), seconds


def run() -> Iterator[Check]:
    heads = [load_case(files) for files in find_cases(real_data("heads"))[0]]
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        yield from brains(heads)
        yield from registration(heads, Path(folder))
        [study], _ = find_cases(real_data("heads") / "TCGA-FG-6692")
        seconds = cpu_seconds(
            partial(run_case, study, PRESETS["glioma"], 0, Path(folder, "m.nii")), 2
        )
    name = "`glioma` on a raw study of four contrasts, CPU time"
    yield Check(name, f"{seconds:.1f} s", "8 s", seconds <= 8)


def brains(heads: list[LoadedCase]) -> Iterator[Check]:
    dice = {}
    for case in heads:
        for contrast, scan in case.scans.items():
            path = real_data("heads-reference") / case.name / f"brain_on_{contrast}.nii.gz"
            if path.exists():
                found = prepare({contrast: scan}).brain_on(contrast)
                dice[case.name, contrast] = overlap(found, read_volume(path).data > 0)
    tight = [value for (name, _), value in dice.items() if name.startswith("ms")]
    measured = f"{np.mean(tight):.3f} ({min(tight):.3f} to {max(tight):.3f})"
    yield Check(
        f"Brain Dice, {len(tight)} scans of MS patients", measured, "0.95", min(tight) >= 0.95
    )
    lowest = min(dice.values())
    yield Check(
        f"Brain Dice, the lowest of all {len(dice)}", f"{lowest:.3f}", "0.90", lowest >= 0.9
    )


def registration(heads: list[LoadedCase], folder: Path) -> Iterator[Check]:
    rng = np.random.default_rng(0)

    def pair(case: LoadedCase, contrast: str, truth: np.ndarray) -> Pair:
        movement = degraded.movement(case.scans[contrast], 8, 8, rng)
        moved = degraded.moved(case.scans[contrast], movement)
        return Pair(case.scans["flair"], moved, movement @ truth)

    brats = map(load_case, find_cases(real_data("brats"))[0])
    pairs = {
        "BraTS": (
            pair(case, ("t2", "t1", "t1ce")[n % 3], np.eye(4)) for n, case in enumerate(brats)
        ),
        "`heads`": (
            pair(case, path.name.partition("_")[0], itk_matrix(path))
            for case in heads
            for path in sorted((real_data("heads-reference") / case.name).glob("*_to_flair.txt"))
        ),
    }
    for name, (first, *others) in pairs.items():
        (error, seconds), (their_error, their_seconds) = first.ours(), first.ants(folder)
        errors = [error, *(each.ours()[0] for each in others)]
        measured = f"{np.mean(errors):.2f} mm (at most {max(errors):.2f})"
        verdict = ("0.5 mm", np.mean(errors) <= 0.5) if name == "BraTS" else ()
        yield Check(f"Registration error, {len(errors)} pairs of {name}", measured, *verdict)
        measured = f"{error:.2f} mm; ANTs {their_error:.2f} mm"
        yield Check("The first of them", measured, "within 0.5 mm", error <= their_error + 0.5)
        measured = (
            f"{seconds:.2f} s; ANTs {their_seconds:.0f} s: {their_seconds / seconds:.0f} times"
        )
        yield Check("Its CPU time", measured, "20 times faster", their_seconds >= 20 * seconds)


def itk_matrix(path: Path | str) -> np.ndarray:
    """Read an ITK transform as a matrix from the fixed scan's RAS world to the moving scan's."""
    transform = sitk.ReadTransform(str(path))
    origin, *axes = (
        np.array(transform.TransformPoint(point)) for point in np.eye(4, 3, -1).tolist()
    )
    return RAS_TO_LPS @ from_matvec(np.transpose(axes - origin), origin) @ RAS_TO_LPS
