"""Surface metrics beside DeepMind's surface-distance.

Each of ten BraTS references is compared with the `tumour` preset's mask, on the full 1 mm grid.
Both sides compute HD95, the mean surface distance and surface Dice, and the time is the least CPU
time of three. The peer measures between surface elements and we between border voxels, so the
values are close but not equal. SciPy's k-d tree gives our own values, and is the fastest way that
SciPy or scikit-image offers: a distance transform takes twice as long.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import surface_distance as peer
from scipy import ndimage
from scipy.spatial import KDTree

from benchmarks.harness import Check, cpu_seconds, real_data
from labelpond.progress import unreported
from labelpond.segmentation.grids import bounding_box
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import find_cases, load_case
from labelpond.segmentation.surfaces import surface_agreement

CASES = 10


def peer_hd95(mask: np.ndarray, reference: np.ndarray, spacing_mm: np.ndarray) -> float:
    distances = peer.compute_surface_distances(reference, mask, spacing_mm)
    peer.compute_average_surface_distance(distances)
    peer.compute_surface_dice_at_tolerance(distances, 1)
    return peer.compute_robust_hausdorff(distances, 95)


def scipy_hd95(mask: np.ndarray, reference: np.ndarray, spacing_mm: np.ndarray) -> float:
    box = bounding_box(mask | reference)
    borders = [
        np.argwhere(each[box] ^ ndimage.binary_erosion(each[box])) * spacing_mm
        for each in (mask, reference)
    ]
    trees = [KDTree(points, balanced_tree=False, compact_nodes=False) for points in borders]
    ways = zip(trees, reversed(borders), strict=True)
    return max(np.percentile(tree.query(points)[0], 95) for tree, points in ways)


WAYS = (surface_agreement, peer_hd95, scipy_hd95)


def run() -> Iterator[Check]:
    seconds, gaps = [], []
    for case in map(load_case, find_cases(real_data("brats"))[0][:CASES]):
        mask = PRESETS["tumour"].segment(prepare(case.scans), 0, unreported).labels
        pair = mask > 0, case.mask.data > 0, case.mask.spacing_mm
        seconds.append([cpu_seconds(partial(way, *pair)) for way in WAYS])
        gaps.append(abs(surface_agreement(*pair)["hd95"] - peer_hd95(*pair)))
    ours, theirs, scipy = np.mean(seconds, axis=0)
    yield Check(
        "All surface metrics of a case",
        f"{ours:.3f} s; surface-distance {theirs:.3f} s ({theirs / ours:.1f} times)",
        "2 times faster",
        theirs >= 2 * ours,
    )
    yield Check("The same with SciPy's k-d tree", f"{scipy:.3f} s ({scipy / ours:.1f} times ours)")
    yield Check("HD95's median difference from surface-distance's", f"{np.median(gaps):.2f} mm")
