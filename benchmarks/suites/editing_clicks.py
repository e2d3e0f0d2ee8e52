"""`labelpond.Editor` with a simulated user, who clicks the deepest point of the largest error.

The figures are mean Dice over the BraTS patients, a development set: the editor's constants were
chosen on them. The peer is SimpleITK's watershed from markers, on the gradient of FLAIR, or of T1ce
for the core and enhancing tumour. Its markers are the same clicks, what lies deep within the
starting mask, and what lies well outside that and the clicks. It gets the better of two margins.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean, median

import numpy as np
import SimpleITK as sitk
from nibabel.affines import apply_affine
from scipy import ndimage

import labelpond
from benchmarks.clicking import dice, next_click
from benchmarks.harness import Check, real_data
from labelpond.progress import unreported
from labelpond.segmentation.grids import average_onto, bounding_box, crop
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import find_cases, load_case
from labelpond.segmentation.reading.formats.nifti import image_of
from labelpond.segmentation.schema import Region
from labelpond.segmentation.volume import Volume

WHOLE, CORE, ENHANCING = Region("whole tumour"), Region("core", (1, 4)), Region("enhancing", (4,))
# The preset that gives the starting mask -> a region -> its targets, by the number of clicks.
TARGETS = {
    "tumour": {WHOLE: {5: 0.91, 10: 0.92}},
    None: {WHOLE: {1: 0.85, 5: 0.90}},
    "glioma": {CORE: {5: 0.85}, ENHANCING: {5: 0.80}},
}
MARGINS_MM = {True: (2, 5), False: (25, 35)}  # with a starting mask, and without
Clicks = list[tuple[np.ndarray, bool]]


def simulate(
    editor: labelpond.Editor, region: Region, true: np.ndarray, count: int, seconds: list[float]
) -> tuple[list[float], Clicks]:
    """Return the Dice before and after each click, and the clicks, which are then undone."""
    scores, clicks = [], []
    for done in range(count + 1):
        mask = editor.mask
        found = region.of(np.asarray(mask.dataobj))
        scores.append(dice(found, true))
        if done < count and (click := next_click(found, true)):
            began = time.process_time()
            editor.click(apply_affine(mask.affine, click[0]), click[1], region.labels)
            seconds.append(time.process_time() - began)
            clicks.append(click)
    for _ in clicks:
        editor.undo()
    return scores, clicks


def watershed(
    scan: Volume, grid: Volume, start: np.ndarray, clicks: Clicks, true: np.ndarray
) -> list[float]:
    """Return the peer's Dice with each margin."""
    seeds, margins = start.copy(), MARGINS_MM[bool(start.any())]
    for point, include in clicks:
        seeds[tuple(point)] |= include
    box = bounding_box(seeds, margins[-1] + 2)
    image = sitk.GetImageFromArray(average_onto(scan, crop(grid, box)))
    gradient = sitk.GradientMagnitudeRecursiveGaussian(image, 1.0)
    depth, distance = map(ndimage.distance_transform_edt, (start[box], ~seeds[box]))
    scores = []
    for margin in margins:
        markers = (depth > min(margin, depth.max() / 2)) + np.uint8(2) * (distance > margin)
        for point, include in clicks:
            at = point - [side.start for side in box]
            markers[tuple(slice(max(each - 1, 0), max(each + 2, 0)) for each in at)] = 2 - include
        flooded = sitk.MorphologicalWatershedFromMarkers(
            gradient, sitk.GetImageFromArray(markers), markWatershedLine=False
        )
        found = np.zeros_like(true)
        found[box] = sitk.GetArrayFromImage(flooded) == 1
        scores.append(dice(found, true))
    return scores


def run() -> Iterator[Check]:
    ours, peers, seconds = defaultdict(list), defaultdict(list), []
    for files in find_cases(real_data("brats"))[0]:
        case = load_case(files)
        flair, prepared = case.scans["flair"], prepare(case.scans)
        for preset, regions in TARGETS.items():
            labels = np.zeros_like(case.mask.data)
            if preset:
                labels = PRESETS[preset].segment(prepared, 0, unreported).labels
            editor = labelpond.Editor(files.mask.path.parent, image_of(replace(flair, data=labels)))
            for region, targets in regions.items():
                true, scan = (
                    region.of(case.mask.data),
                    case.scans["t1ce" if region.labels else "flair"],
                )
                scores, clicks = simulate(editor, region, true, max(targets), seconds)
                ours[preset, region].append(scores)
                for count in targets:
                    peer = watershed(scan, flair, region.of(labels), clicks[:count], true)
                    peers[preset, region, count].append(peer)
    for (preset, region, count), peer in peers.items():
        scores, target = ours[preset, region], TARGETS[preset][region][count]
        before, after = (fmean(each[at] for each in scores) for at in (0, count))
        start = f"`{preset}`'s mask ({before:.3f})" if preset else "an empty mask"
        yield Check(
            f"From {start}: {region.name} after {count} click{'s' if count > 1 else ''}",
            f"{after:.3f}; watershed {np.mean(peer, axis=0).max():.3f}",
            str(target),
            after >= target,
        )
    yield Check(
        "CPU time of a click: the median, and the longest",
        f"{1000 * median(seconds):.0f} ms, {1000 * max(seconds):.0f} ms",
    )
