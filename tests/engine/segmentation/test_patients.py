import pytest

from labelpond.segmentation.patients import days_between, patient_name, patient_of, visit_order


@pytest.mark.parametrize(
    "names",
    [
        "P1_2019-12-31 P1_2020-03-01",
        "P1_20191231 P1_20200301_MRI",
        "P1_31.12.2019 P1_01.03.2020",
        "P1_12-31-2019 P1_03-01-2020",
        "2019-12-31_P1 2020-03-01_P1",
    ],
)
def test_dated_visits_are_one_patients_and_in_order(names):
    first, second = names.split()
    assert (patient_name(first), patient_name(second)) == ("P1", "P1")
    assert visit_order(first) < visit_order(second)
    assert days_between(first, second) == 61


@pytest.mark.parametrize(
    "names",
    ["a_baseline a_followup", "a_preop a_postop", "a_visit2 a_visit10", "a_baseline a_month6"],
)
def test_named_visits_are_in_order(names):
    first, second = names.split()
    assert visit_order(first) < visit_order(second)
    assert days_between(first, second) is None


@pytest.mark.parametrize(
    "names", ["patient_20200301 patient_20200302", "p_10000001 p_10000002", "20200301 20200302"]
)
def test_numbers_that_name_people_are_not_visits(names):
    assert len(set(map(patient_of, names.split()))) == 2
