import pytest
import scipy.io

from labelpond.errors import InputError
from labelpond.inspection import inspect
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


STAMP = "20200301120000"


@pytest.mark.parametrize(
    ("names", "cases"),
    [
        (f"p/p_AX_T1_FLAIR_{STAMP}_3 p/p_AX_T2_FLAIR_{STAMP}_4", {"p": "flair t1"}),
        (
            f"a1_BRAIN_T2_FSE_{STAMP}_3 a1_t1_mprage_KM_20200301121500_9 b2_FLAIR_{STAMP}_4",
            {"a1": "t2 t1ce", "b2": "flair"},
        ),
        (
            f"p_FLAIR_{STAMP}_4 p_T2_{STAMP}_5 p_FLAIR_20210301120000_4 p_FLAIR_{STAMP}_4_mask",
            {"p_20200301": "flair t2 mask", "p_20210301": "flair"},
        ),
        (
            f"in_T1_{STAMP}_2 in_T2_{STAMP}_3 in_T1_20200301150000_2 in_T2_20200301150000_3",
            {f"in_{STAMP}": "t2 t1", "in_20200301150000": "t2 t1"},
        ),
        ("p/t2_tse_tra_p2_4 p/t2_tirm_tra_dark-fluid_5 p/t1_mprage_7", {"p": "flair t2 t1"}),
        ("p/Ax_T1_FLAIR p/Ax_T2_FLAIR p/Ax_T1_+C p/seg", {"p": "flair t1 t1ce mask"}),
        ("p/t1_pre p/t1_post p/flair", {"p": "flair t1 t1ce"}),
        ("a_pre_flair a_post_flair", {"a_pre": "flair", "a_post": "flair"}),
        ("a_post_t1 a_post_t2", {"a_post": "t2 t1"}),
        ("PD_01_t2 PD_02_t2 DTI_3", {"PD_01": "t2", "PD_02": "t2", "DTI_3": "scan"}),
        ("case_1_flair case_2_t2", {"case_1": "flair", "case_2": "t2"}),
        ("AX_FLAIR_1 AX_T2_1 AX_FLAIR_2", {"AX_1": "flair t2", "AX_2": "flair"}),
        ("p/flair(1) p/t2 p/seg(2)", {"p": "flair t2 mask"}),
        ("a_flair a_t2 a_flair(1) a_t2(1)", {"a": "flair t2", "a (1)": "flair t2"}),
        ("T1ce/a_t1 FLAIR/a", {"a": "flair t1ce"}),
        ("p/Ax_T2_FLAIR/image p/Ax_T1_FLAIR/image", {"p": "flair t1"}),
        ("p/flair p/Segmentation-Segment_1-label", {"p": "flair mask"}),
        ("lesion/p/flair lesion/p/lesion", {"p": "flair mask"}),
        ("a_flair a_lesion a_flair_synthstrip_mask", {"a": "flair brain mask"}),
    ],
)
def test_names_that_converters_and_browsers_give(find, names, cases):
    assert find(names) == (cases, [])


def test_chromes_number_within_the_suffix(find, tmp_path):
    (tmp_path / "a_t2.nii (1).gz").touch()
    assert find("a_flair") == ({"a": "flair t2"}, [])


@pytest.mark.parametrize(
    ("names", "cases", "left_out"),
    [
        (
            "U1/U1_FLAIR U1/U1_FLAIR_bias U1/U1_T1c U1/U1_T1c_bias U1/U1_tumor_segmentation "
            "U1/U1_brain_segmentation U1/U1_brain_parenchyma_segmentation U1/U1_ADC",
            {"U1": "flair t1ce brain mask"},
            "U1/U1_ADC U1/U1_FLAIR_bias U1/U1_T1c_bias U1/U1_brain_parenchyma_segmentation",
        ),
        (
            "images_structural/U_11/U_11_T1GD images_structural/U_11/U_11_T2 images_segm/U_11_segm "
            "images_structural_unstripped/U_11/U_11_T2_unstripped images_DTI/U_11/U_11_DTI_FA "
            "automated_segm/U_11_automated_approx_segm",
            {"U_11": "t2 t1ce mask"},
            "automated_segm/U_11_automated_approx_segm images_DTI/U_11/U_11_DTI_FA "
            "images_structural_unstripped/U_11/U_11_T2_unstripped",
        ),
        (
            "sub-s1/ses-1/anat/sub-s1_ses-1_FLAIR sub-s1/ses-1/dwi/sub-s1_ses-1_adc "
            "derivatives/sub-s1/ses-1/sub-s1_ses-1_msk",
            {"sub-s1_ses-1": "flair mask"},
            "sub-s1/ses-1/dwi/sub-s1_ses-1_adc",
        ),
        (
            "7/VSD.Brain.XX.O.MR_Flair.61/VSD.Brain.XX.O.MR_Flair.61 7/VSD.Brain.XX.O.MR_DWI.63 "
            "7/VSD.Brain.XX.O.MR_T1c.62 7/VSD.Brain_3more.XX.O.OT.64/VSD.Brain_3more.XX.O.OT.64",
            {"7": "flair t1ce mask"},
            "7/VSD.Brain.XX.O.MR_DWI.63",
        ),
        (
            "sub-1/anat/sub-1_T1w derivatives/fmriprep/sub-1/sub-1_dseg "
            "derivatives/fmriprep/sub-1/sub-1_desc-brain_mask "
            "derivatives/x/sub-1/sub-1_space-MNI152_label-lesion_mask",
            {"sub-1": "t1 brain"},
            "derivatives/fmriprep/sub-1/sub-1_dseg "
            "derivatives/x/sub-1/sub-1_space-MNI152_label-lesion_mask",
        ),
        (
            "sub-1/sub-1_FLAIR derivatives/labels/sub-1/sub-1_FLAIR_lesion-manual "
            "derivatives/labels/sub-1/sub-1_dseg",
            {"sub-1": "flair mask"},
            "derivatives/labels/sub-1/sub-1_dseg",
        ),
        (
            f"p/p_pd+t2_tse_{STAMP}_3_e1 p/p_pd+t2_tse_{STAMP}_3_e2 p/p_t2_swi_{STAMP}_5 "
            f"p/p_T1_{STAMP}_6_ph",
            {"p": "t2"},
            f"p/p_T1_{STAMP}_6_ph p/p_pd+t2_tse_{STAMP}_3_e1 p/p_t2_swi_{STAMP}_5",
        ),
    ],
    ids=["UCSF-PDGM", "UPenn-GBM", "ISLES 2022", "ISLES 2015", "fMRIPrep", "manual", "dcm2niix"],
)
def test_collections_with_more_files_than_a_case_needs(find, names, cases, left_out):
    found, problems = find(names)
    assert (found, sorted(problems)) == (cases, left_out.split())


def test_matlab_files_are_refused_by_name(tmp_path):
    scipy.io.savemat(tmp_path / "1.mat", {"image": [[1, 2]]})
    assert "MATLAB" in inspect(tmp_path).problems[0].reason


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
