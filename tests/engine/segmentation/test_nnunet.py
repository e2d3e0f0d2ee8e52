import json
import shutil
from dataclasses import replace

import numpy as np
import SimpleITK as sitk

from labelpond.segmentation.known_schemas import BRATS, BRATS_2023
from labelpond.segmentation.label_names import named_schema
from labelpond.segmentation.nnunet import raw_dataset
from labelpond.segmentation.reading import find_cases, load_case, survey_scans


def test_the_layout_reads_back_with_its_contrasts_and_meanings(
    phantoms, tmp_path, tmp_path_factory
):
    first, second = find_cases(phantoms)[0]
    lacking = replace(first, name="lacking", scans={"flair": first.scans["flair"]})
    cases, scratch = (
        [first, replace(second, mask=None), lacking],
        tmp_path_factory.mktemp("scratch"),
    )
    for name, path in raw_dataset("Phantoms", cases, BRATS, scratch, with_scans=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(path, tmp_path / name)
    assert {path.name for path in tmp_path.glob("other/*")} == {
        "lacking_flair.nii.gz",
        "lacking_seg.nii.gz",
    }
    description = json.loads((tmp_path / "dataset.json").read_text())
    assert (list(description["labels"].values()), description["numTraining"]) == ([0, 1, 2, 3], 1)
    assert len(list(tmp_path.glob("imagesTs/phantom_02_000?.nii.gz"))) == 4
    images = [sitk.ReadImage(path) for path in tmp_path.glob("*Tr/*")]
    assert len({(each.GetSize(), each.GetOrigin(), each.GetDirection()) for each in images}) == 1

    survey = survey_scans(tmp_path)
    assert named_schema([], survey.label_names) == BRATS_2023
    before, after = (
        load_case(first),
        load_case(next(c for c in survey.cases if c.name == first.name)),
    )
    assert np.array_equal(after.mask.data, np.minimum(before.mask.data, 3))
    assert all(np.array_equal(scan.data, after.scans[c].data) for c, scan in before.scans.items())
