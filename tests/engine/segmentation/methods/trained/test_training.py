from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from labelpond.arrays import save_arrays
from labelpond.errors import InputError
from labelpond.segmentation.methods.trained.method import Trained
from labelpond.segmentation.patients import patient_of
from labelpond.segmentation.reading import CaseFiles, find_cases
from labelpond.segmentation.training.contrasts import choose_contrasts
from labelpond.segmentation.training.plan import TrainingPlan, assign_folds, examples_name


def having(*contrasts):
    return CaseFiles("case", dict.fromkeys(contrasts, Path()), Path())


@pytest.mark.parametrize(
    "visits",
    [
        ("sub-01_ses-1", "sub-01_ses-pre"),
        ("BraTS-GLI-00002-000", "BraTS-GLI-00002-001"),
        ("TCGA_CS_4944_20010208", "TCGA_CS_4944_20020101"),
        ("p7_baseline", "P7_visit2"),
    ],
)
def test_a_patients_visits_share_a_fold(visits):
    names = [*visits, *(f"other_{number}" for number in range(8))]
    for seed in range(5):
        first, second, *_ = assign_folds(names, 5, seed)
        assert first == second


def test_a_visit_that_only_one_patient_made_stays_with_that_patient(tmp_path):
    for visit in ("p1/baseline", "p1/visit2", "p2/baseline"):
        (tmp_path / visit).mkdir(parents=True)
        (tmp_path / visit / "flair.nii.gz").touch()
    assert [patient_of(case.name) for case in find_cases(tmp_path)[0]] == ["p1", "p1", "p2"]


def test_numbered_patients_are_told_apart():
    names = ["sub-1", "sub-10", "case_1", "case_2", "Brats18_2013_2_1", "Brats18_2013_20_1"]
    assert len(set(map(patient_of, names))) == len(names)


def test_folds_are_even_and_do_not_depend_on_the_order_of_cases():
    names = [f"case_{number}" for number in range(11)]
    folds = assign_folds(names, 5, 0)
    assert sorted(Counter(folds).values()) == [2, 2, 2, 2, 3]
    assert assign_folds(names[::-1], 5, 0) == folds[::-1]


def test_one_patient_cannot_be_cross_validated():
    with pytest.raises(InputError, match="two patients"):
        assign_folds(["sub-1_ses-1", "sub-1_ses-2"], 5, 0)


@pytest.mark.parametrize(("complete", "chosen"), [(19, ("flair", "t2")), (3, ("flair",))])
def test_a_contrast_is_used_if_nearly_all_cases_have_it(complete, chosen):
    assert choose_contrasts([having("t2", "flair")] * complete + [having("flair")], None) == chosen


def test_asking_for_an_absent_contrast_names_those_present():
    with pytest.raises(InputError, match=r"has t1\. They have flair"):
        choose_contrasts([having("flair")], ["T1"])


def test_a_fold_that_would_learn_only_from_empty_masks_says_so(tmp_path):
    for place, values in enumerate([[1], []]):
        save_arrays(tmp_path / examples_name(place), {"values": np.array(values, np.uint8)})
    plan = TrainingPlan(method=Trained(), seed=0, contrasts=("flair",), folds={0: 1, 1: 2})
    with pytest.raises(InputError, match="every mask outside fold 1 is empty"):
        plan.fit(1, tmp_path)


def test_the_only_two_patients_with_a_lesion_never_share_a_fold():
    names = [f"patient{number}" for number in range(12)]
    for seed in range(30):
        folds = assign_folds(names, 3, seed, marked=[names[2], names[7]])
        assert folds[2] != folds[7]
        assert Counter(folds) == {1: 4, 2: 4, 3: 4}
