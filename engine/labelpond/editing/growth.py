"""How far a correction spreads from a click or scribble.

A prompt says that its voxels belong to the other side of a border: the target. People click in the
middle of an error, so the prompt's distance from the target suggests the error's size. A voxel
changes sides if it is near the prompt and the target on that scale, and looks like them.
"""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from labelpond.editing.appearance import Appearance, Box
from labelpond.editing.discriminant import SUREST, log_odds, quadratic
from labelpond.editing.window import Window

DEEPEST_MM = 15  # a prompt further from the target says nothing more about the error's size
SHALLOW_MM = 4.5  # errors up to this depth are mended in 1 mm cells, and deeper ones in 2 mm
REACH_CELLS = 34
BORDER_MM = 5  # the target is sampled this far from its border
SMOOTHING_MM = 2.5

# The log-odds that a voxel changes sides: a constant, and the weight of each kind of evidence.
PRIOR = 1.8
LIKENESS = 0.75
FROM_PROMPT = 0.8
FROM_TARGET = 0.8
FROM_OPPOSING = 1.2
LONE_PRIOR, LONE_FROM_PROMPT = 1.5, 0.1  # where no target is near
OWN_SHARE = 0.6  # of a voxel's final log-odds; the rest is its neighbourhood's

Sides = Callable[[Box], tuple[np.ndarray, np.ndarray]]


def spread(
    appearance: Appearance,
    points: np.ndarray,
    sides: Sides,
    opposing: np.ndarray,
    largest_radius_mm: float = np.inf,
) -> tuple[Box, np.ndarray]:
    """Return a box of the appearance's grid, and which of its voxels join the target.

    `points` and `opposing` are (n, 3) voxels: the prompt's, which are not yet in the target, and
    those of earlier prompts that must stay out of it. For any slices, `sides` gives two boolean
    arrays: the target, and the voxels that may join it. The error's radius is taken to be at most
    `largest_radius_mm`.
    """
    shape, spacing_mm = appearance.scanned.shape, appearance.spacing_mm
    depth_mm, radius_mm = _error_size(appearance, points[len(points) // 2][None], sides)
    is_lone = depth_mm >= DEEPEST_MM
    radius_mm = min(radius_mm, largest_radius_mm)
    length_mm = (np.ptp(points, axis=0) * spacing_mm).max()
    cell_mm = 1 if depth_mm < SHALLOW_MM and length_mm < REACH_CELLS else 2
    reach_mm = max(REACH_CELLS * cell_mm - length_mm / 2, DEEPEST_MM)
    if is_lone:  # no target holds it back
        reach_mm = min(reach_mm, 3 * largest_radius_mm)
    window = Window.around(points, reach_mm, cell_mm, shape, spacing_mm)
    target, free = sides(window.slices)
    from_prompt = window.distance_to(points)
    from_target = window.distance_from(target)
    if is_lone:
        from_target = np.minimum(from_target, from_prompt)
    elif len(points) > 1:  # the far end of a scribble is as much part of the error as its middle
        from_target = np.minimum(from_target, from_prompt + radius_mm)
    sizes = 2 * (BORDER_MM / window.cell_mm).astype(int) + 1
    border = target & ~ndimage.minimum_filter(target, sizes)
    used = (border | free) & (from_prompt <= reach_mm) & (from_target < 3 * depth_mm + BORDER_MM)
    used &= appearance.scanned[window.slices] | (from_prompt <= radius_mm)
    used |= from_prompt == 0

    distances = from_prompt[used], from_target[used]
    intensities = appearance.intensities[window.slices][used].astype(np.float32)
    if is_lone:
        evidence = _lone_evidence(intensities, distances[0], radius_mm)
    else:
        evidence = (
            PRIOR
            + LIKENESS * _likeness(intensities, target[used], *distances, depth_mm, radius_mm)
            - FROM_PROMPT * np.log((distances[0] + 1) / radius_mm)
            - FROM_TARGET * distances[1] / radius_mm
        )
    evidence -= FROM_OPPOSING * np.log1p(distances[0] / (window.distance_to(opposing)[used] + 0.1))
    odds = np.full(window.shape, -SUREST, np.float32)
    odds[used] = evidence.clip(-SUREST, SUREST)
    odds[target] = SUREST
    neighbourhood = window.blurred(odds, SMOOTHING_MM * cell_mm**0.5)
    odds = (OWN_SHARE * odds + (1 - OWN_SHARE) * neighbourhood).clip(-2, 2)
    odds[~used] = -2
    odds[target] = odds[target].clip(0.5)
    odds[from_prompt < radius_mm / 2] = 2
    parts, _ = ndimage.label((odds > 0) & used)
    odds[~target & (odds > 0) & ~np.isin(parts, parts[from_prompt == 0])] = -1
    return window.box, (window.interpolated(odds) > 0) & sides(window.box)[1]


def _error_size(appearance: Appearance, point: np.ndarray, sides: Sides) -> tuple[float, float]:
    """Return the point's distance from the target, and the error's likely radius around it, in mm.

    The two differ where the intensities change before the target is reached, as at a lone lesion.
    """
    window = Window.around(point, DEEPEST_MM, 1, appearance.scanned.shape, appearance.spacing_mm)
    target, distances = sides(window.slices)[0], window.distance_to(point)
    depth_mm = float(distances[target].min(initial=DEEPEST_MM))
    if depth_mm <= BORDER_MM:
        return depth_mm, depth_mm
    intensities = appearance.intensities[window.slices].astype(np.float32)
    around = (distances <= DEEPEST_MM) & ~target
    unlike = np.linalg.norm(intensities[around] - intensities[distances <= 2].mean(axis=0), axis=1)
    shells = np.rint(distances[around]).astype(int)
    counts = np.bincount(shells, minlength=DEEPEST_MM + 1)
    profile = np.bincount(shells, unlike.clip(0, 2 * SUREST), DEEPEST_MM + 1) / counts.clip(1)
    half_way = (profile[2] + profile[3:].max()) / 2
    return depth_mm, min(depth_mm, 3 + int(np.argmax(profile[3:] >= half_way)))


def _likeness(
    intensities: np.ndarray,
    target: np.ndarray,
    from_prompt: np.ndarray,
    from_target: np.ndarray,
    depth_mm: float,
    radius_mm: float,
) -> np.ndarray:
    """Log-odds, for each voxel, that it looks like the prompt and the target, not like the rest.

    The rest is what lies well away from both. A voxel also loses by as much as it looks less like
    the target than the prompt does, since the prompt shows how faint the error can be.
    """
    near = _gaussian(from_prompt, DEEPEST_MM + 1.5 * depth_mm)
    prompt = ~target * _gaussian(from_prompt, 0.45 * radius_mm) * (from_prompt <= radius_mm)
    away = 1 - _gaussian(from_prompt, 1.5 * radius_mm)
    away *= np.minimum(from_target / (2 * radius_mm), 1) ** 2
    features, rest = quadratic(intensities), ~target * near * away
    like_either = log_odds(features, [target * near, prompt], [rest])
    like_target = log_odds(features, [target * near], [rest])
    return like_either + np.minimum(like_target - like_target @ prompt / max(prompt.sum(), 1), 0)


def _lone_evidence(values: np.ndarray, from_prompt: np.ndarray, radius_mm: float) -> np.ndarray:
    """Log-odds for a region that has no target nearby to learn from, such as a missed lesion.

    It may be a thin rim, so only the half of its surroundings that is most like it is its sample.
    """
    features, within = quadratic(values), from_prompt <= radius_mm
    unlike = np.linalg.norm(values - values[from_prompt.argmin()], axis=1)
    alike = within & (unlike <= np.median(unlike[within]))
    seed = alike * _gaussian(from_prompt, 0.45 * radius_mm)
    odds = log_odds(features, [seed], [1 - _gaussian(from_prompt, 2 * radius_mm)])
    return LONE_PRIOR + odds - LONE_FROM_PROMPT * from_prompt / radius_mm


def _gaussian(distances: np.ndarray, sigma: float) -> np.ndarray:
    return np.exp(-0.5 * (distances / sigma) ** 2)
