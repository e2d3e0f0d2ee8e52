"""What one labelled case gives to training. It is made once, and serves every fold."""

from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
from nibabel.affines import apply_affine

from labelpond.arrays import load_arrays, save_arrays
from labelpond.segmentation.filters import LocalMean, read_at
from labelpond.segmentation.grids import average_onto, within
from labelpond.segmentation.methods.trained.appearance import Map, appearance_maps, for_locating
from labelpond.segmentation.methods.trained.parts import PART_MAPS, PartMaps
from labelpond.segmentation.methods.trained.traits import traits_of
from labelpond.segmentation.methods.trained.view import WorkingCase

LATTICE_MM = 4  # lesions are located on voxels this far apart
NEAR_MM = 8
POINTS = 16_000
NEAR_SHARE = 0.7


@dataclass(frozen=True)
class Examples:
    fingerprint: np.ndarray
    traits: np.ndarray  # the values of `traits_of`
    values: np.ndarray  # the mask's labels, without the background
    spacing_mm: np.ndarray
    scores: np.ndarray  # as in `WorkingCase`
    searched: np.ndarray  # on the working grid
    lattice_features: np.ndarray  # of `lattice(searched)`
    lattice_truth: np.ndarray  # the labelled share of each of those voxels
    points: np.ndarray  # sampled voxels of the main scan, as coordinates on the working grid
    features: np.ndarray
    sharp_scores: np.ndarray
    part_features: np.ndarray  # points by `PART_MAPS`, or by none without a T1ce
    labels: np.ndarray
    weights: np.ndarray  # the working voxels that each point stands for

    def save(self, path: Path) -> None:
        save_arrays(path, {field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: Path) -> "Examples":
        return cls(**load_arrays(path)[0])


def examples_of(view: WorkingCase, labels: np.ndarray, seed: int) -> Examples:
    """`labels` lie on the main scan's grid."""
    labels, maps = labels[view.box], appearance_maps(view, seed)
    truth = average_onto(replace(view.searched, data=labels != 0), view.grid)
    searched, spacing_mm = view.cover > 0, view.grid.spacing_mm
    voxels, weights = _draw(view, _density(view, truth > 0), np.random.default_rng(seed))
    points, coarse = view.on_grid(voxels), lattice(searched, spacing_mm)
    return Examples(
        fingerprint=np.frombuffer(view.fingerprint(), np.uint8),
        traits=np.array([trait.value for trait in traits_of(view)]),
        values=np.unique(labels[labels != 0]),
        spacing_mm=spacing_mm,
        scores=view.scores.astype(np.float16),
        searched=searched,
        lattice_features=features_on(coarse, for_locating(maps)).astype(np.float16),
        lattice_truth=truth[coarse],
        points=points.astype(np.float32),
        features=read_at(maps, points).astype(np.float16),
        sharp_scores=view.sharp_scores(points),
        part_features=_part_features(view, labels != 0, points, seed).astype(np.float16),
        labels=labels[tuple(voxels.T)],
        weights=weights,
    )


def _part_features(
    view: WorkingCase, mask: np.ndarray, points: np.ndarray, seed: int
) -> np.ndarray:
    if "t1ce" in view.case.scans and mask.any():
        return PartMaps.of(view, mask, seed).at(points)
    return np.zeros((len(points), PART_MAPS * ("t1ce" in view.case.scans)))


def lattice(searched: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    chosen = np.zeros_like(searched)
    chosen[tuple(slice(None, None, max(round(LATTICE_MM / step), 1)) for step in spacing_mm)] = True
    return chosen & searched


def features_on(voxels: np.ndarray, maps: list[Map]) -> np.ndarray:
    chosen = np.flatnonzero(voxels)
    return np.column_stack([each.take(chosen) for each in maps])


def between_lattice(values: np.ndarray, searched: np.ndarray, spacing_mm: np.ndarray) -> Map:
    known = lattice(searched, spacing_mm)
    spread = np.zeros(searched.shape, np.float32)
    spread[known] = values
    return LocalMean(known, LATTICE_MM / 2, spacing_mm).of(spread) * searched


def _density(view: WorkingCase, labelled: np.ndarray) -> np.ndarray:
    """Most points go in and around the labels, and the others favour what could be mistaken."""
    near = within(labelled, NEAR_MM, view.grid.spacing_mm) * view.cover
    far = (0.2 + view.scores[0].clip(0, 3) ** 2) * (view.cover - near)
    density = NEAR_SHARE * near / (near.sum() or 1) + (1 - NEAR_SHARE) * far / (far.sum() or 1)
    return density.astype(float).ravel() / density.sum(dtype=float)


def _draw(
    view: WorkingCase, density: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Voxels of `view.searched`, and their weights."""
    drawn = rng.choice(len(density), POINTS, p=density)
    centres = np.column_stack(np.unravel_index(drawn, view.cover.shape))
    points = centres + rng.uniform(-0.5, 0.5, centres.shape)
    voxels = apply_affine(np.linalg.solve(view.searched.affine, view.grid.affine), points)
    voxels = np.rint(voxels).astype(np.intp).clip(0, np.array(view.searched.data.shape) - 1)
    kept = view.searched.data[tuple(voxels.T)]
    return voxels[kept], (1 / (POINTS * density[drawn[kept]])).astype(np.float32)
