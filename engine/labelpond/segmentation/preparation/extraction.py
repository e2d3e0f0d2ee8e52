"""Brain extraction: an average brain's surface is placed in the head, then deformed to its edges.

Like BET's (Smith, 2002), the surface is too stiff to slip through gaps in the skull. Since it
starts with a brain's shape, it also passes above the orbits and around a tumour, where edges
mislead. `template.npy` is derived from the ICBM 152 template: see `template-licence.txt`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy.spatial.transform import Rotation

from labelpond.segmentation.grids import coarsened, points_of, sample
from labelpond.segmentation.preparation import mesh
from labelpond.segmentation.preparation.edges import HeadScan, edge_strength, profiles
from labelpond.segmentation.volume import Volume

WORKING_MM = 1.5
START_SCALE = 0.88  # the template is larger than most brains, and is best fitted from within
PITCHES = (-10, 10, 30)  # degrees by which the chin may be raised
CENTRE_DEPTHS_MM = (75, 40)  # below the top of a whole head, and of a view that lacks the top
STIFFNESS = 0.02  # how firmly the template keeps its proportions while it is placed
# Pairs of the width over which edges are pooled and of how far they are sought, in mm.
DEFORMATION_MM = ((16, 10), (12, 8), (12, 6), (8, 5), (8, 4), (5, 3), (4, 3))
MARGIN_MM = 0.7  # an edge is found half-way down the cortex's fall
FLUID_MM = 4  # the most fluid that is peeled off on T2, where a tumour is as bright
FAIR_SUPPORT = 0.45


@dataclass(frozen=True)
class Extraction:
    brain: Volume  # the share of each voxel that is brain, on a grid of its own
    support: float  # the mean strength of the edges under the surface, from 0 to 1


@dataclass(frozen=True)
class _Pose:
    affine: np.ndarray  # from the template to the head
    support: float


def extract_brain(scans: Mapping[str, Volume], *, upright: bool = True) -> Extraction:
    """Outline the brain in aligned scans of a head, given by contrast, the main one first.

    `upright` is false where it is not known which end of a stack of slices is the top.
    """
    heads = [_head(scan, contrast) for contrast, scan in scans.items()]
    vertices = apply_affine(_find_pose(heads, upright).affine, _template())
    for sigma_mm, reach_mm in DEFORMATION_MM:
        vertices = _deform(heads, vertices, sigma_mm, reach_mm)
    support = _support(heads, vertices)
    margins = np.mean([_margin_mm(head, vertices) for head in heads], axis=0)
    vertices += margins[:, None] * mesh.normals(vertices)
    return Extraction(mesh.enclosed(vertices, WORKING_MM), support)


@cache
def _template() -> np.ndarray:
    vertices = np.load(Path(__file__).with_name("template.npy")).astype(float)
    return vertices - (vertices.min(axis=0) + vertices.max(axis=0)) / 2


def _head(scan: Volume, contrast: str) -> HeadScan:
    coarse = coarsened(scan, WORKING_MM)
    air = np.percentile(coarse.data[::2, ::2], 2)
    return HeadScan(replace(coarse, data=coarse.data - air), contrast == "t2")


def _find_pose(heads: Sequence[HeadScan], upright: bool) -> _Pose:
    """Try the likely starts on the main scan, and unlikely ones only while the fit is poor."""
    coarse = coarsened(heads[0].volume, 4)
    tissue = points_of(replace(coarse, data=coarse.data > 0.15 * np.percentile(coarse.data, 98)))
    likely = [Rotation.from_euler("x", pitch, degrees=True) for pitch in PITCHES]
    ways_up = [Rotation.identity()]
    if not upright:
        ways_up.append(Rotation.from_euler("y", 180, degrees=True))
    rounds = [
        [_start(tissue, way, pitch, depth_mm) for way in ways_up for pitch in likely]
        for depth_mm in CENTRE_DEPTHS_MM
    ]
    right_angles = Rotation.create_group("O")  # for a header that is wrong
    rounds.append([_start(tissue, way, likely[1], CENTRE_DEPTHS_MM[0]) for way in right_angles])
    poses: list[_Pose] = []
    for starts in rounds:
        poses += [_place(heads[:1], start, (16, 14, 12)) for start in starts]
        best = max(poses, key=lambda pose: pose.support)
        if best.support >= FAIR_SUPPORT:
            break
    return _place(heads, best.affine, (12, 10, 10, 8, 8))


def _start(tissue: np.ndarray, way_up: Rotation, pitch: Rotation, depth_mm: float) -> np.ndarray:
    """Put the template under the top of the head, so that a neck cannot draw it down."""
    points = tissue @ way_up.as_matrix()
    top = np.percentile(points[:, 2], 99.7)
    skull = points[points[:, 2] > top - depth_mm - 45]
    centre = [*np.percentile(skull[:, :2], [2, 98], axis=0).mean(axis=0), top - depth_mm]
    return from_matvec(START_SCALE * (way_up * pitch).as_matrix(), way_up.apply(centre))


def _place(heads: Sequence[HeadScan], affine: np.ndarray, reaches_mm: Sequence[int]) -> _Pose:
    """Refine an affine by robust least squares on the distances to the strongest edges."""
    radius_mm = _template().std() * np.sqrt(3)
    terms = np.column_stack([_template() / radius_mm, np.ones(mesh.VERTICES)])
    for reach_mm in reaches_mm:
        vertices = apply_affine(affine, _template())
        strength = mesh.smoothed(_strength(heads, vertices, reach_mm), 6)
        distances, trust = strength.argmax(axis=1) - reach_mm, strength.max(axis=1) ** 2 + 1e-9
        design = (mesh.normals(vertices)[:, :, None] * terms[:, None]).reshape(-1, 12)
        left, scales, right = np.linalg.svd(affine[:3, :3])
        to_similarity = radius_mm * (scales.mean() * left @ right - affine[:3, :3])
        prior = np.column_stack([to_similarity, np.zeros(3)]).ravel()
        precision = STIFFNESS * trust.sum() * np.tile([1, 1, 1, 0.1], 3)
        weights = trust
        for _ in range(4):
            weighted = design.T * weights
            normal = weighted @ design + np.diag(precision)
            step = np.linalg.solve(normal, weighted @ distances + precision * prior)
            weights = trust / (1 + (3 * (distances - design @ step) / reach_mm) ** 2)
        affine = affine + np.vstack([step.reshape(3, 4) / [*[radius_mm] * 3, 1], np.zeros(4)])
    return _Pose(affine, _support(heads, apply_affine(affine, _template())))


def _deform(
    heads: Sequence[HeadScan], vertices: np.ndarray, sigma_mm: float, reach_mm: int
) -> np.ndarray:
    """Move each vertex to the edge that its neighbourhood agrees on, preferring a near one."""
    offsets = np.arange(-reach_mm, reach_mm + 1)
    strength = mesh.smoothed(_strength(heads, vertices, reach_mm), sigma_mm)
    strength *= np.exp(-0.5 * (offsets / reach_mm) ** 2)
    trust = strength.max(axis=1, keepdims=True)
    peak = (strength / trust.clip(1e-6)) ** 6 + 1e-9  # a soft maximum, finer than the offsets
    moves = mesh.normals(vertices) * (peak @ offsets / peak.sum(axis=1))[:, None]
    pooled = mesh.smoothed(np.column_stack([moves * trust, trust]), 0.7 * sigma_mm)
    return vertices + pooled[:, :3] / (pooled[:, 3:] + 0.03)  # with no edges near, it stays


def _margin_mm(head: HeadScan, vertices: np.ndarray) -> np.ndarray:
    """Return how far beyond the edge the cortex ends.

    On T2 the edge is bone, so fluid comes off.
    """
    if not head.fluid_is_bright:
        return np.full(mesh.VERTICES, MARGIN_MM)
    brightness, _ = profiles(head, vertices, np.arange(-20, 0))
    fluid_mm = (2 * (brightness[-FLUID_MM:] - 1)).clip(0, 1).sum(axis=0)
    return MARGIN_MM - mesh.smoothed(fluid_mm, 5)


def _strength(heads: Sequence[HeadScan], vertices: np.ndarray, reach_mm: int) -> np.ndarray:
    return np.mean([edge_strength(head, vertices, reach_mm) for head in heads], axis=0)


def _support(heads: Sequence[HeadScan], vertices: np.ndarray) -> float:
    """Return the mean strength of the edges near the part of the surface that is in view."""
    in_view = np.mean([sample(head.volume, vertices)[1] for head in heads])
    return float(_strength(heads, vertices, 3).max(axis=1).mean() / max(in_view, 0.5))
