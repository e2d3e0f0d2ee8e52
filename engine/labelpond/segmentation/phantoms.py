"""Synthetic brains with tumours, for the demo and for tests. They are no patient's data."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage

from labelpond.segmentation.reading import write_volume
from labelpond.segmentation.volume import LoadedCase, Volume

SHAPE = (84, 100, 72)
VOXEL_MM = 2.0
CONTRASTS = ("flair", "t2", "t1", "t1ce")

# Each tissue's brightness in the four contrasts.
AIR, FLUID, GREY, WHITE, OEDEMA, ENHANCING, NECROSIS = range(7)
BRIGHTNESS = np.array(
    [
        (0, 0, 0, 0),
        (110, 900, 170, 180),
        (410, 530, 460, 480),
        (350, 380, 620, 630),
        (700, 760, 470, 490),
        (660, 680, 440, 1000),
        (590, 920, 290, 300),
    ],
    np.float32,
)
BRATS_LABELS = np.array([0, 0, 0, 0, 2, 4, 1], np.uint8)
NOISE = 20

# Millimetres from the middle, towards the right, the front and the top.
X, Y, Z = np.ix_(*((np.arange(size, dtype="f4") - (size - 1) / 2) * VOXEL_MM for size in SHAPE))


@dataclass(frozen=True)
class DrawnLesion:
    centre_mm: tuple[float, float, float]
    radius_mm: float


def write_phantoms(folder: Path, count: int = 4, seed: int = 0) -> None:
    """Write `count` cases in BraTS's layout, each with four contrasts and a mask."""
    for number in range(1, count + 1):
        case = phantom(f"phantom_{number:02}", np.random.default_rng([seed, number]))
        (folder / case.name).mkdir(parents=True, exist_ok=True)
        for suffix, volume in {**case.scans, "seg": case.mask}.items():
            if volume is not None:
                write_volume(volume, folder / case.name / f"{case.name}_{suffix}.nii.gz")


def phantom(
    name: str, rng: np.random.Generator, lesions: list[DrawnLesion] | None = None
) -> LoadedCase:
    """Draw a skull-stripped brain with these lesions, or by default with a random one."""
    tissue = _healthy_brain(rng)
    for lesion in [_random_lesion(rng)] if lesions is None else lesions:
        _grow(tissue, lesion, rng)
    affine = np.diag([VOXEL_MM, VOXEL_MM, VOXEL_MM, 1])
    affine[:3, 3] = X.min(), Y.min(), Z.min()
    shading = 1 + 0.03 * _ripples(rng, 3) + 0.07 * _ripples(rng, 4) * (tissue >= OEDEMA)
    scans = {
        contrast: Volume(_image(tissue, BRIGHTNESS[:, column], shading, rng), affine)
        for column, contrast in enumerate(CONTRASTS)
    }
    return LoadedCase(name, scans, Volume(BRATS_LABELS[tissue], affine))


def _healthy_brain(rng: np.random.Generator) -> np.ndarray:
    side = np.abs(X)
    half_width = rng.uniform(66, 72) * (1 - Y / 900)  # narrower at the front
    radius = ((side / half_width) ** 2.3 + abs(Y / 88) ** 2.3 + abs(Z / 63) ** 2.3) ** (1 / 2.3)
    depth = 70 * (1 - radius) + 0.5 * _ripples(rng, 6)
    # Sulci follow the zero crossings of smooth noise, and close with depth.
    sulcus = 7 * np.abs(_ripples(rng, 6)) + np.maximum(depth - 19, 0) * 0.5
    fissure = side + 6 * np.maximum(1 - _ellipsoid((0, 0, -8), (np.inf, 46, 34)), 0) ** 0.3
    to_fluid = np.minimum(np.minimum(sulcus + 0.4, fissure - 0.2), depth)
    nuclei = np.minimum(
        _ellipsoid((25, 8, -4), (7, 17, 12)), _ellipsoid((11, -14, -4), (8, 12, 10))
    )
    arch = 6 + (Y - 6) ** 2 / 85  # the ventricles bow outwards at both ends
    ventricles = _ellipsoid((arch, -4, 10 - Y**2 / 160), (rng.uniform(4.5, 6.5), 36, 11))
    fluid, grey = (to_fluid < 1.1) | (ventricles < 1), (to_fluid < 4.4) | (nuclei < 1)
    return np.select([depth < 0, fluid, grey], [AIR, FLUID, GREY], WHITE)


def _random_lesion(rng: np.random.Generator) -> DrawnLesion:
    centre = rng.choice([-1, 1]) * rng.uniform(28, 36), rng.uniform(-38, 34), rng.uniform(-4, 16)
    return DrawnLesion(centre, rng.uniform(17, 26))


def _grow(tissue: np.ndarray, lesion: DrawnLesion, rng: np.random.Generator) -> None:
    axes = zip((X, Y, Z), lesion.centre_mm, rng.uniform(0.85, 1.2, 3), strict=True)
    distance = np.sqrt(sum(((axis - at) / stretch) ** 2 for axis, at, stretch in axes))
    distance /= lesion.radius_mm
    core = distance + 0.06 * _ripples(rng, 4)
    tissue[(distance + 0.16 * _ripples(rng, 5) < 1) & (tissue != AIR)] = OEDEMA
    tissue[(core < 0.58) & (tissue == OEDEMA)] = ENHANCING
    tissue[(core < 0.38) & (tissue == ENHANCING)] = NECROSIS


def _image(
    tissue: np.ndarray, brightness: np.ndarray, shading: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    image = ndimage.gaussian_filter(brightness[tissue] * shading, 0.6)
    image += NOISE * rng.standard_normal(SHAPE, np.float32)
    return (image.clip(1).round() * (tissue != AIR)).astype(np.int16)


def _ellipsoid(centre: tuple, radii: tuple) -> np.ndarray:
    """Return a map that is below 1 inside a pair of ellipsoids, one in each hemisphere."""
    axes = zip((np.abs(X), Y, Z), centre, radii, strict=True)
    return np.sqrt(sum(((axis - at) / radius) ** 2 for axis, at, radius in axes))


def _ripples(rng: np.random.Generator, size_mm: float) -> np.ndarray:
    """Return smooth noise with a deviation of 1."""
    noise = ndimage.gaussian_filter(rng.standard_normal(SHAPE, np.float32), size_mm / VOXEL_MM)
    return noise / noise.std()
