import numpy as np
import pytest
from nibabel.affines import apply_affine, from_matvec
from scipy.spatial.transform import Rotation

from labelpond.segmentation.grids import (
    average_onto,
    coarser_grid,
    resample,
    same_grid,
    with_spacing,
)
from labelpond.segmentation.volume import Volume


def ramp(shape, affine):
    """A linear function of position, which linear interpolation reproduces exactly."""
    positions = apply_affine(affine, np.moveaxis(np.indices(shape), 0, -1))
    return Volume(positions @ [1.0, 2.0, 3.0] + 500, affine)


def test_equal_grids_cost_nothing():
    volume = ramp((4, 4, 4), np.eye(4))
    assert resample(volume, Volume(volume.data, np.eye(4) + 1e-6)) is volume
    assert not same_grid(volume, ramp((4, 4, 4), from_matvec(np.eye(3), [0.5, 0, 0])))


@pytest.mark.parametrize(
    "axes", [np.diag([2, -1.5, 0.5]), Rotation.from_euler("xz", [20, 70], degrees=True).as_matrix()]
)
def test_values_stay_at_their_place_in_the_head(axes):
    target = ramp((4, 5, 6), from_matvec(axes, [14, 15, 13]))
    assert resample(ramp((30, 30, 30), np.eye(4)), target).data == pytest.approx(target.data)


@pytest.mark.parametrize("labels", [True, False])
def test_the_field_of_view_ends_at_the_voxels_faces(labels):
    coarse = Volume(np.full((2, 1, 1), 4, np.uint8), from_matvec(np.diag([2.0, 1, 1]), [1.5, 0, 0]))
    fine = resample(coarse, Volume(np.zeros((6, 1, 1)), np.eye(4)), labels=labels)
    assert fine.data.ravel().tolist() == [0, 4, 4, 4, 4, 0]


def test_a_coarser_grid_leaves_thick_slices_alone():
    grid = coarser_grid(ramp((10, 20, 3), np.diag([1, 0.5, 5, 1])), 2)
    assert (grid.data.shape, grid.spacing_mm.tolist()) == ((5, 5, 3), [2, 2, 5])


def test_averaging_onto_a_coarser_grid_takes_block_means():
    fine = Volume(np.random.default_rng(0).random((4, 6, 8)), np.eye(4))
    blocks = fine.data.reshape(2, 2, 3, 2, 4, 2).mean(axis=(1, 3, 5))
    assert np.allclose(average_onto(fine, coarser_grid(fine, 2)), blocks)


def test_averaging_onto_a_finer_grid_interpolates():
    fine = Volume(np.zeros((4, 6, 8)), np.eye(4))
    coarse = Volume(np.random.default_rng(0).random((2, 3, 4)), coarser_grid(fine, 2).affine)
    assert np.allclose(average_onto(coarse, fine), resample(coarse, fine).data)


def test_only_plain_images_are_given_a_spacing():
    stack = Volume(np.zeros((480, 400, 32)), np.eye(4), has_spacing=False)
    assert with_spacing(stack).spacing_mm.tolist() == [0.5, 0.5, 5]
    assert with_spacing(stack, 0.9, 3).spacing_mm.tolist() == [0.9, 0.9, 3]
    assert with_spacing(Volume(stack.data, np.eye(4)), 0.9, 3).spacing_mm.tolist() == [1, 1, 1]
