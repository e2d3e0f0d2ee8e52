import pytest

from labelpond.errors import InputError
from labelpond.segmentation.reading import find_cases, survey_scans


@pytest.fixture
def find(tmp_path):
    def roles_by_case(names, start=""):
        for name in names.split():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / f"{name}.nii.gz").touch()
        cases, problems = find_cases(tmp_path / start)
        roles = {case.name: " ".join(case.sources) for case in cases}
        return roles, [problem.path.removesuffix(".nii.gz") for problem in problems]

    return roles_by_case


@pytest.mark.parametrize(
    ("names", "cases"),
    [
        ("x/p/a_t1 x/p/a_t1ce x/p/a_t2 x/p/a_flair x/p/a_seg", {"p": "flair t2 t1 t1ce mask"}),
        ("p/p-t1n p/p-t1c p/p-t2w p/p-t2f p/p-seg", {"p": "flair t2 t1 t1ce mask"}),
        ("a_FLAIR a_seg b_T2_FLAIR b_T1_Gd", {"a": "flair mask", "b": "flair t1ce"}),
        ("p/flair p/tumor_mask q/flair q/._flair", {"p": "flair mask", "q": "flair"}),
        (
            "a_flair a_brain_mask a_seg b_t1 b_t1_bet_mask",
            {"a": "flair brain mask", "b": "t1 brain"},
        ),
        ("p/flair p/brainmask", {"p": "flair brain"}),
        ("scans/p/flair brains/p", {"p": "flair brain"}),
        ("brains/p brains/q", {"p": "scan", "q": "scan"}),
        ("p/2020-03-01/t2 p/20210301/t2", {"p_2020-03-01": "t2", "p_20210301": "t2"}),
        ("p/p p/p_seg", {"p": "scan mask"}),
        ("p/p_flair p/W39_Segm", {"p": "flair mask"}),
        ("a_flair a_flair_seg", {"a": "flair mask"}),
        ("P_T1_flair P_T1_t2", {"P_T1": "flair t2"}),
        ("HGG/1/flair LGG/1/flair", {"HGG_1": "flair", "LGG_1": "flair"}),
        ("images/a images/b masks/a", {"a": "scan mask", "b": "scan"}),
        ("images/train/a images/train/b labels/train/b", {"a": "scan", "b": "scan mask"}),
        ("images/p/flair images/q/flair masks/q", {"p": "flair", "q": "flair mask"}),
        ("FLAIR/a FLAIR/b T1/a seg/a", {"a": "flair t1 mask", "b": "flair"}),
        ("a_image a_label b_image", {"a": "scan mask", "b": "scan"}),
        ("volume-1 volume-2 segmentation-2", {"volume-1": "scan", "volume-2": "scan mask"}),
        ("labels/a_flair labels/a_seg labels/b_flair", {"a": "flair mask", "b": "flair"}),
        ("imagesTr/a_0001 imagesTr/a_0002", {"a_0001": "scan", "a_0002": "scan"}),
        (
            "imagesTr/a_0000 imagesTr/a_0001 labelsTr/a_0001",
            {"a_0000": "scan", "a_0001": "scan mask"},
        ),
        ("imagesTr/a_0000 imagesTr/a_0001 labelsTr/a", {"a": "scan scan-2 mask"}),
    ],
)
def test_usual_layouts(find, names, cases):
    assert find(names) == (cases, [])


def test_bids_with_sessions_repeats_and_derived_masks(find):
    cases, left_out = find(
        "sub-1/ses-a/anat/sub-1_ses-a_T1w sub-1/ses-a/anat/sub-1_ses-a_ce-gad_T1w "
        "sub-1/ses-b/anat/sub-1_ses-b_FLAIR sub-2/anat/sub-2_run-1_FLAIR "
        "sub-2/anat/sub-2_run-2_FLAIR sub-2/dwi/sub-2_dwi "
        "derivatives/manual/sub-2/anat/sub-2_space-orig_desc-tumor_mask"
    )
    assert cases == {"sub-1_ses-a": "t1 t1ce", "sub-1_ses-b": "flair", "sub-2": "flair mask"}
    assert sorted(left_out) == ["sub-2/anat/sub-2_run-2_FLAIR", "sub-2/dwi/sub-2_dwi"]


def test_nnunet_channels_take_their_names_from_its_description(find, tmp_path):
    (tmp_path / "dataset.json").write_text(
        '{"channel_names": {"0": "T1", "1": "FLAIR"}, "labels": {"background": 0, "edema": 1}}'
    )
    found = find("imagesTr/b_001_0000 imagesTr/b_001_0001 labelsTr/b_001 imagesTs/b_002_0000")
    assert found == ({"b_001": "flair t1 mask", "b_002": "t1"}, [])
    survey = survey_scans(tmp_path)
    assert survey.cases[0].scans["flair"].label == "imagesTr/b_001_0001.nii.gz"
    assert survey.label_names == {1: "edema"}


def test_one_folder_or_one_file(find):
    assert find("p/flair p/seg", "p") == ({"p": "flair mask"}, [])
    assert find("q/a_t2 q/a_t1", "q/a_t2.nii.gz") == ({"a": "t2"}, [])


def test_what_belongs_to_no_case_is_reported(find):
    cases, left_out = find("a_flair a_adc d_brain_mask a_2_seg b_seg c_t1 c_t1w")
    assert cases == {"a": "flair"}
    assert sorted(left_out) == ["a_2_seg", "a_adc", "b_seg", "c_t1w", "d_brain_mask"]


def test_masks_alone_are_refused(find):
    with pytest.raises(InputError, match=r"No scans were found\. a_seg"):
        find("a_seg")
