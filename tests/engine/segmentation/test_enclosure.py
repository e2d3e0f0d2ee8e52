from itertools import product

import numpy as np

from labelpond.segmentation.enclosure import enclosure


def test_it_matches_walking_along_each_line():
    walls = np.random.default_rng(0).random((4, 5, 3)) ** 4
    directions = [np.array(step) for step in product((-1, 0, 1), repeat=3) if any(step)]

    def met(voxel, step):
        line = (voxel + count * step for count in range(5))
        return max(walls[tuple(at)] for at in line if (at >= 0).all() and (at < walls.shape).all())

    expected = [np.mean([met(at, step) for step in directions]) for at in np.ndindex(walls.shape)]
    np.testing.assert_allclose(enclosure(walls).ravel(), expected, atol=1e-6)


def test_a_ring_with_a_gap_still_encloses_in_a_single_slice():
    ring = np.ones((5, 5, 1), bool)
    ring[1:4, 1:4] = ring[0, 2] = False
    assert enclosure(ring)[2, 2, 0] == 7 / 8
