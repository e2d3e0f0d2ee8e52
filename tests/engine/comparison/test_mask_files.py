import numpy as np

from labelpond.comparison.mask_files import read_mask, suggest_mapping
from labelpond.segmentation.reading import CaseFiles, VolumeSource, write_volume
from labelpond.segmentation.relation import relabel
from labelpond.segmentation.volume import Volume

LABELS = np.repeat([0, 1, 2, 2, 4, 4, 4, 0], 16).reshape(8, 4, 4).astype(np.uint8)


def write(path, data=LABELS, affine=None):
    write_volume(Volume(data, np.eye(4) if affine is None else affine), path)
    return path


def test_swapped_labels_in_another_orientation_are_mapped_back(tmp_path):
    files = CaseFiles("a", {"flair": write(tmp_path / "scan.nii.gz")}, write(tmp_path / "m.nii.gz"))
    flipped = np.array([[-1, 0, 0, 7], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
    theirs = write(
        tmp_path / "a.nii.gz", np.array([0, 2, 1, 0, 3], np.uint8)[LABELS][::-1], flipped
    )
    mask, overlaps = read_mask(VolumeSource.of(theirs), files)
    assert overlaps == [(1, 2, 32), (2, 1, 16), (3, 4, 48)]
    mapping = suggest_mapping(overlaps)
    assert mapping == {1: 2, 2: 1, 3: 4}
    assert np.array_equal(relabel(mask.data, mapping), LABELS)


def test_a_poorly_found_label_is_not_merged_into_its_neighbour():
    assert suggest_mapping([(1, 1, 10), (1, 2, 30), (2, 2, 500), (7, 0, 9)]) == {1: 1, 2: 2, 7: 7}
    assert suggest_mapping([(1, None, 10)]) == {1: 1}
