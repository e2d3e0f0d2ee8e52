import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from labelpond.segmentation.mirror import Mirror
from labelpond.segmentation.volume import Volume

SHAPE, SPACING_MM = (60, 64, 30), np.array([3, 3, 6])


def drawn_head(degrees):
    """Return a brain with dark ventricles and a bright lesion, and each voxel's true side."""
    points = (np.indices(SHAPE).T - np.array(SHAPE) / 2) * SPACING_MM - (7, 0, 0)
    x, y, z = (points @ Rotation.from_rotvec(degrees, degrees=True).as_matrix()).T
    brain = (x / 68) ** 2 + (y / 85) ** 2 + (z / 58) ** 2 < 1
    ventricles = ((abs(x) - 12) / 7) ** 2 + (y / 40) ** 2 + ((z - 10) / 12) ** 2 < 1
    lesion = (x - 40) ** 2 + (y - 20) ** 2 + z**2 < 22**2
    data = brain * (100 - 80.0 * ventricles + 90 * lesion)
    return Volume(data, np.diag([*SPACING_MM, 1])), brain, x


@pytest.mark.parametrize("degrees", [(0, 0, 0), (0, 0, 20), (0, -15, 0), (10, 10, -10)])
def test_the_midplane_of_a_tilted_head_is_found(degrees):
    scan, brain, side_mm = drawn_head(degrees)
    mirror = Mirror.of(scan, brain)
    assert np.abs(mirror.side_mm - side_mm)[brain].max() < 2
    assert np.abs(mirror(side_mm) + side_mm)[brain].mean() < 1.5


def test_a_single_slice_is_mirrored_within_its_plane():
    scan, brain, side_mm = drawn_head((0, 0, 15))
    one = np.s_[:, :, 16:17]
    mirror = Mirror.of(Volume(scan.data[one], scan.affine), brain[one])
    assert np.abs(mirror.side_mm - side_mm[one])[brain[one]].max() < 2
