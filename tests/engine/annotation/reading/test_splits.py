import numpy as np
import pytest

from labelpond.annotation.reading.splits import stratified_test_rows


@pytest.mark.parametrize("share", [0.1, 0.2, 0.5])
def test_each_concept_is_split_in_proportion_and_keeps_a_training_photo(share):
    tags = np.random.default_rng(0).random((2000, 40)) < np.geomspace(0.002, 0.3, 40)
    held_out = stratified_test_rows(tags, share, seed=1)
    assert held_out.mean() == pytest.approx(share, abs=0.01)
    assert np.abs(tags[held_out].sum(axis=0) - share * tags.sum(axis=0)).max() <= 2
    assert np.array_equal(tags[~held_out].any(axis=0), tags.any(axis=0))


def test_the_seed_decides():
    tags = np.ones((50, 1), bool)
    first, again, other = (stratified_test_rows(tags, 0.2, seed).tolist() for seed in (1, 1, 2))
    assert first == again != other
