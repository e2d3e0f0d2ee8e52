import numpy as np
import pytest
from PIL import Image

from labelpond.segmentation.reading import match_masks, read_volume


@pytest.fixture
def match(tmp_path):
    def files_by_case(files, cases):
        for name in files.split():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / f"{name}.nii.gz").touch()
        masks, problems = match_masks(tmp_path, cases.split())
        found = {case: mask.label.removesuffix(".nii.gz") for case, mask in masks.items()}
        return found, [f"{problem.path}: {problem.reason}" for problem in problems]

    return files_by_case


@pytest.mark.parametrize(
    "name",
    [
        "case_1",
        "CASE_1_seg",
        "case_1/mask",
        "case_1_flair",
        "case_1_pred",
        "Case-1-prediction",
        "pred_case_1",
        "unet3d.case_1.fold0",
        "case_1_0000_trans",
        "run_2/case_1_flair_pred",
        "case_1_pred/tumour",
    ],
)
def test_a_mask_is_matched_as_people_name_it(match, name):
    assert match(name, "case_1 case_10 case_1_2 case") == ({"case_1": name}, [])


@pytest.mark.parametrize(
    ("files", "cases", "masks"),
    [
        ("a_pred pred_b c", "a b c", "a_pred pred_b c"),
        ("a_pred a_left_pred", "a a_left", "a_pred a_left_pred"),
        ("HGG/1_pred LGG/1_pred", "HGG_1 LGG_1", "HGG/1_pred LGG/1_pred"),
        ("P_T1_pred P_T2_pred", "P_T1 P_T2", "P_T1_pred P_T2_pred"),
        ("a_flair a_pred b_flair", "a b", "a_pred"),
        ("images/a images/b predictions/a", "a b", "predictions/a"),
        ("out/masks/a out/probabilities/a", "a", "out/masks/a"),
        ("a a_prob", "a", "a"),
        ("pred_1 pred_1_seg", "pred_1", "pred_1_seg"),
    ],
)
def test_each_case_gets_its_own_mask_and_no_scan(match, files, cases, masks):
    assert match(files, cases) == (dict(zip(cases.split(), masks.split(), strict=False)), [])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("a_pred a_seg", "a_pred.nii.gz: a_seg.nii.gz is also a mask of a, so neither is used."),
        ("labels/a predictions/a", "is also a mask of a"),
        ("a_or_b", "a_or_b.nii.gz: Its name fits a and b."),
        ("c.1_pred", "Its name fits c-1 and c_1."),
        ("a_2_pred", "No case goes with this mask."),
        ("ab_pred", "No case goes with this mask."),
    ],
)
def test_a_doubtful_mask_is_left_out_with_the_reason(match, files, message):
    masks, (problem,) = match(files, "a b c-1 c_1")
    assert masks == {}
    assert message in problem


@pytest.mark.parametrize(
    ("pattern", "slices"),
    [
        ("p/p_{}_mask.png", {"p": 3}),
        ("p_{}_pred.png", {"p": 3}),
        ("img_{}_pred.png", {"img_1": 1, "img_2": 1, "img_3": 1}),
    ],
)
def test_the_cases_names_tell_slices_from_single_images(tmp_path, pattern, slices):
    (tmp_path / "p").mkdir()
    for number in (1, 2, 3):
        Image.fromarray(np.eye(4, dtype=np.uint8)).save(tmp_path / pattern.format(number))
    masks, problems = match_masks(tmp_path, list(slices))
    assert {case: read_volume(mask).data.shape[2] for case, mask in masks.items()} == slices
    assert problems == []
