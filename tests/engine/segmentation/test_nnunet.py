import json
from dataclasses import replace

import numpy as np
import SimpleITK as sitk

from labelpond.segmentation.known_schemas import BRATS, BRATS_2023
from labelpond.segmentation.label_names import named_schema
from labelpond.segmentation.nnunet import write_nnunet
from labelpond.segmentation.reading import find_cases, load_case, survey_scans


def test_the_layout_reads_back_with_its_contrasts_and_meanings(phantoms, tmp_path):
    first, second = find_cases(phantoms)[0]
    lacking = replace(first, name="lacking", scans={"flair": first.scans["flair"]})
    problems = write_nnunet(tmp_path, [first, replace(second, mask=None), lacking], BRATS)
    assert [problem.path for problem in problems] == ["lacking"]
    description = json.loads((tmp_path / "dataset.json").read_text())
    assert (list(description["labels"].values()), description["numTraining"]) == ([0, 1, 2, 3], 1)
    assert len(list(tmp_path.glob("imagesTs/phantom_02_000?.nii.gz"))) == 4
    images = [sitk.ReadImage(path) for path in tmp_path.glob("*Tr/*")]
    assert len({(each.GetSize(), each.GetOrigin(), each.GetDirection()) for each in images}) == 1

    survey = survey_scans(tmp_path)
    assert named_schema([], survey.label_names) == BRATS_2023
    before, after = load_case(first), load_case(survey.cases[0])
    assert np.array_equal(after.mask.data, np.minimum(before.mask.data, 3))
    assert all(np.array_equal(scan.data, after.scans[c].data) for c, scan in before.scans.items())
