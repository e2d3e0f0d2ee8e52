import numpy as np
import pytest
from scipy import ndimage

from labelpond.segmentation.phantoms import phantom
from labelpond.segmentation.volume import Volume

PAD = 10


@pytest.fixture(scope="session")
def stripped():
    return phantom("one", np.random.default_rng(0)).scans


@pytest.fixture(scope="session")
def brain(stripped):
    affine = stripped["flair"].affine.copy()
    affine[:3, 3] -= 2 * PAD
    return Volume(np.pad(stripped["flair"].data > 0, PAD), affine)


@pytest.fixture(scope="session")
def head(stripped, brain):
    """The phantom within a dark skull and a bright scalp, in noisy air."""
    outside_mm = ndimage.distance_transform_edt(~brain.data, 2)
    scalp, rng = 900 * ((outside_mm > 6) & (outside_mm < 12)), np.random.default_rng(0)
    return {
        contrast: Volume(
            (np.pad(scan.data, PAD) + scalp + rng.rayleigh(10, scalp.shape)).astype("f4"),
            brain.affine,
        )
        for contrast, scan in stripped.items()
    }
