import numpy as np
import pytest

from labelpond.annotation.labels import Labels
from labelpond.annotation.reading import drop_concepts, merge_concepts
from labelpond.errors import InputError

LABELS = Labels.from_tags(
    ("ocean", "sea", "sky"), np.eye(3, dtype=bool), np.array([1, 1, 2], np.uint8)
)


def tags(labels):
    assert np.array_equal(labels.split, LABELS.split)
    return [labels.tags_of(row) for row in range(3)]


def test_renaming_to_another_concepts_name_merges_them():
    assert tags(merge_concepts(LABELS, ["ocean"], " Sea")) == [["Sea"], ["Sea"], ["sky"]]
    assert merge_concepts(LABELS, ["ocean", "sea"], "water").concepts == ("water", "sky")


def test_a_photo_that_loses_its_last_tag_is_labelled_with_nothing():
    assert tags(drop_concepts(LABELS, ["sea"])) == [["ocean"], [], ["sky"]]


def test_unknown_and_empty_names_are_refused():
    with pytest.raises(InputError, match="no concept “land”"):
        drop_concepts(LABELS, ["land"])
    with pytest.raises(InputError, match="Give the new name"):
        merge_concepts(LABELS, ["sea"], " ")
