"""Derive the surface from which brain extraction starts: `python tools/brain_template.py GM WM`.

The arguments are the grey and white matter maps of the symmetric ICBM 152 template, 2009a.
"""

import sys
from pathlib import Path

import nibabel
import numpy as np
from nibabel.affines import apply_affine
from scipy import ndimage

from labelpond.segmentation.brain import fill_holes
from labelpond.segmentation.grids import within
from labelpond.segmentation.preparation import mesh

CLEFT_MM = 8  # the surface bridges sulci and fissures up to twice this wide
CENTRE_MM = (0, -20, 10)
MARGIN = 20  # voxels, so that closing has room


def template_surface(grey: Path, white: Path) -> np.ndarray:
    """Inflate a sphere to the brain's envelope, keeping its vertices evenly spread."""
    images = [nibabel.load(path) for path in (grey, white)]
    tissue = sum(image.get_fdata() / image.get_fdata().max() for image in images) > 0.5
    tissue, spacing_mm = np.pad(tissue, MARGIN), np.ones(3)
    brain = fill_holes(~within(~within(tissue, CLEFT_MM, spacing_mm), CLEFT_MM, spacing_mm))
    depth = ndimage.distance_transform_edt(brain) - ndimage.distance_transform_edt(~brain)
    depth = ndimage.gaussian_filter(depth, 2)
    vertices = 30 * mesh.sphere() + CENTRE_MM
    for _ in range(600):
        corners = vertices[mesh.triangles()]
        areas = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1)
        pull, weight = np.zeros_like(vertices), np.zeros(len(vertices))
        np.add.at(pull, mesh.triangles(), (corners.mean(axis=1) * areas[:, None])[:, None])
        np.add.at(weight, mesh.triangles(), areas[:, None])
        vertices = pull / weight[:, None]
        voxels = apply_affine(np.linalg.inv(images[0].affine), vertices) + MARGIN
        step_mm = ndimage.map_coordinates(depth, voxels.T, order=1).clip(-1, 1)
        vertices += 0.7 * step_mm[:, None] * mesh.normals(vertices)
    return vertices


if __name__ == "__main__":
    surface = template_surface(*map(Path, sys.argv[1:]))
    np.save(Path(mesh.__file__).with_name("template.npy"), surface.astype(np.float16))
