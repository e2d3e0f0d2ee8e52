import numpy as np
import pytest

from labelpond.segmentation.regions import (
    BRATS,
    WHOLE_TUMOUR,
    built_in_regions,
    named_regions,
    regions_to_score,
)

MASK = np.array([0, 1, 2, 4])


def test_brats_regions_are_nested():
    assert [MASK[region.of(MASK)].tolist() for region in BRATS] == [[1, 2, 4], [1, 4], [4]]


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ({0, 7}, ["whole tumour"]),
        ({1, 2, 4}, ["whole tumour", "tumour core", "enhancing tumour"]),
        ({1, 3}, ["all labels", "label 1", "label 3"]),
    ],
)
def test_built_in_regions_follow_the_labels(labels, names):
    assert [region.name for region in built_in_regions(labels)] == names


def test_an_undivided_mask_is_scored_on_the_widest_named_region_alone():
    named = named_regions([["core", [4]], ["lesion", [2, 4]]])
    (region,) = regions_to_score(WHOLE_TUMOUR, named)
    assert region.name == "lesion"
    assert region.of(MASK).tolist() == [False, False, True, True]
    assert region.found_in(np.array([0, 1])).tolist() == [False, True]
    assert regions_to_score(BRATS, named) == named


def test_an_undivided_mask_is_not_taken_for_one_of_several_parts():
    named = named_regions([["oedema", [2]], ["core", [1, 4]]])
    assert regions_to_score(WHOLE_TUMOUR, named) == WHOLE_TUMOUR
