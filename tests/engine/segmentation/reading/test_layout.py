import pytest

from labelpond.errors import InputError
from labelpond.segmentation.reading import find_cases


@pytest.fixture
def find(tmp_path):
    def roles_by_case(names, start=""):
        for name in names.split():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / f"{name}.nii.gz").touch()
        cases, problems = find_cases(tmp_path / start)
        roles = {case.name: " ".join([*case.scans, *["mask"] * bool(case.mask)]) for case in cases}
        return roles, [problem.path.removesuffix(".nii.gz") for problem in problems]

    return roles_by_case


@pytest.mark.parametrize(
    ("names", "cases"),
    [
        ("x/p/a_t1 x/p/a_t1ce x/p/a_t2 x/p/a_flair x/p/a_seg", {"p": "flair t2 t1 t1ce mask"}),
        ("p/p-t1n p/p-t1c p/p-t2w p/p-t2f p/p-seg", {"p": "flair t2 t1 t1ce mask"}),
        ("a_FLAIR a_seg b_T2_FLAIR b_T1_Gd", {"a": "flair mask", "b": "flair t1ce"}),
        ("p/flair p/tumor_mask q/flair q/._flair", {"p": "flair mask", "q": "flair"}),
        ("p/p p/p_seg", {"p": "scan mask"}),
        ("p/p_flair p/W39_Segm", {"p": "flair mask"}),
        ("a_flair a_flair_seg", {"a": "flair mask"}),
        ("P_T1_flair P_T1_t2", {"P_T1": "flair t2"}),
        ("HGG/1/flair LGG/1/flair", {"HGG_1": "flair", "LGG_1": "flair"}),
        ("images/a images/b masks/a", {"a": "scan mask", "b": "scan"}),
    ],
)
def test_usual_layouts(find, names, cases):
    assert find(names) == (cases, [])


def test_one_folder_or_one_file(find):
    assert find("p/flair p/seg", "p") == ({"p": "flair mask"}, [])
    assert find("q/a_t2 q/a_t1", "q/a_t2.nii.gz") == ({"a": "t2"}, [])


def test_what_belongs_to_no_case_is_reported(find):
    cases, left_out = find("a_flair a_adc a_brain_mask a_2_seg b_seg c_t1 c_t1w")
    assert cases == {"a": "flair"}
    assert sorted(left_out) == ["a_2_seg", "a_adc", "a_brain_mask", "b_seg", "c_t1"]


def test_masks_alone_are_refused(find):
    with pytest.raises(InputError, match=r"No scans were found\. a_seg"):
        find("a_seg")
