import numpy as np
import pytest

from labelpond.comparison.mask_files import find_masks, read_mask, relabel, suggest_mapping
from labelpond.errors import InputError
from labelpond.segmentation.reading import CaseFiles, Source, write_volume
from labelpond.segmentation.volume import Volume

LABELS = np.repeat([0, 1, 2, 2, 4, 4, 4, 0], 16).reshape(8, 4, 4).astype(np.uint8)


def write(path, data=LABELS, affine=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_volume(Volume(data, np.eye(4) if affine is None else affine), path)
    return path


def found_in(folder, paths, cases):
    for path in paths:
        write(folder / path)
    masks, problems = find_masks(folder, cases)
    return {case: str(mask.path.relative_to(folder)) for case, mask in masks.items()}, problems


@pytest.mark.parametrize(
    "paths",
    [
        ["P_1.nii.gz", "P_10.nii.gz", "plans.json"],
        ["out/pred_p-1_final.nii.gz", "out/pred_p-10_final.nii.gz"],
        ["P_1/seg.nii.gz", "P_10/seg.nii.gz", "P_1/flair.nii.gz"],
        ["masks/P_1.nii.gz", "masks/P_10.nii.gz", "probabilities/P_1.nii.gz"],
    ],
)
def test_masks_are_matched_by_the_name_of_their_file_or_folder(tmp_path, paths):
    masks, problems = found_in(tmp_path, paths, ["P", "P_1", "P_10", "P_2"])
    assert (masks, problems) == ({"P_1": paths[0], "P_10": paths[1]}, [])


def test_strays_and_rivals_are_reported_rather_than_guessed(tmp_path):
    paths = ["a.nii.gz", "one/b.nii.gz", "two/b.nii.gz", "a_2.nii.gz"]
    masks, problems = found_in(tmp_path, paths, ["a", "b"])
    assert masks == {"a": "a.nii.gz"}
    assert [each.path for each in problems] == ["a_2.nii.gz", "one/b.nii.gz"]
    with pytest.raises(InputError, match="No mask was found for any case"):
        find_masks(tmp_path, ["c"])


def test_swapped_labels_in_another_orientation_are_mapped_back(tmp_path):
    files = CaseFiles("a", {"flair": write(tmp_path / "scan.nii.gz")}, write(tmp_path / "m.nii.gz"))
    flipped = np.array([[-1, 0, 0, 7], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
    theirs = write(
        tmp_path / "a.nii.gz", np.array([0, 2, 1, 0, 3], np.uint8)[LABELS][::-1], flipped
    )
    mask, overlaps = read_mask(Source.of(theirs), files)
    assert overlaps == [(1, 2, 32), (2, 1, 16), (3, 4, 48)]
    mapping = suggest_mapping(overlaps)
    assert mapping == {1: 2, 2: 1, 3: 4}
    assert np.array_equal(relabel(mask, list(mapping.items())).data, LABELS)


def test_a_poorly_found_label_is_not_merged_into_its_neighbour():
    assert suggest_mapping([(1, 1, 10), (1, 2, 30), (2, 2, 500), (7, 0, 9)]) == {1: 1, 2: 2, 7: 7}
    assert suggest_mapping([(1, None, 10)]) == {1: 1}
