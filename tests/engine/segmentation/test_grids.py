import numpy as np
import pytest
from nibabel.affines import apply_affine, from_matvec
from scipy.spatial.transform import Rotation

from labelpond.segmentation.grids import coarser_grid, resample, same_grid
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
