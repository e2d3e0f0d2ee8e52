from dataclasses import replace

import nibabel
import numpy as np
import pytest

from labelpond.segmentation.known_schemas import BRATS
from labelpond.segmentation.metrics import LESION_WISE, METRICS
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.phantoms import write_phantoms
from labelpond.segmentation.pipeline import NOT_CONVERGED, failed_case, run_case, score_mask
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import find_cases
from labelpond.segmentation.scoring import Scoring
from labelpond.settings import list_settings, override

TUMOUR = PRESETS["tumour"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phantoms")
    write_phantoms(folder, count=1)
    return find_cases(folder)[0][0]


@pytest.mark.parametrize("preset", [name for name in PRESETS if name != "trained"])
def test_every_untrained_preset_keeps_the_contract(preset, files, tmp_path):
    method, paths = PRESETS[preset], [tmp_path / "a.nii.gz", tmp_path / "b.nii.gz"]
    scoring = Scoring.of(method, method.label_schema)
    outcome, again = (run_case(files, method, 3, path, scoring=scoring) for path in paths)
    assert outcome == again == CaseOutcome.model_validate_json(outcome.model_dump_json())
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert list(outcome.metrics) == [region.name for region in method.label_schema.regions]
    expected = set(METRICS) - set(LESION_WISE if method.kind == "tissue" else ())
    assert all(set(scores) == expected for scores in outcome.metrics.values())

    mask, flair = nibabel.load(paths[0]), nibabel.load(files.scans["flair"].path)
    assert mask.shape == flair.shape
    assert np.array_equal(mask.affine, flair.affine)
    for region in method.label_schema.regions:
        voxels = np.isin(mask.dataobj, region.labels or list(method.label_schema.values)).sum()
        assert outcome.metrics[region.name]["volume_ml"] == pytest.approx(voxels * 0.008)


@pytest.mark.parametrize("preset", list(PRESETS))
def test_every_preset_can_be_stored_and_explained(preset):
    method = PRESETS[preset]
    assert PRESETS.parse(PRESETS.dump(method)) == method
    assert all(one.help for one in list_settings(method))
    numbers = [one for one in list_settings(method) if one.text[:1].isdigit()]
    assert all(one.bounds or one.choices for one in numbers)


def test_without_a_reference_there_are_only_volumes(files, tmp_path):
    outcome = run_case(replace(files, mask=None), TUMOUR, 0, tmp_path / "mask.nii.gz")
    assert list(outcome.metrics["whole tumour"]) == ["volume_ml"]


def test_an_unreadable_scan_is_a_miss(files, tmp_path):
    (broken := tmp_path / "flair.nii.gz").write_bytes(b"no scan")
    outcome = run_case(replace(files, scans={"flair": broken}), TUMOUR, 0, tmp_path / "m.nii.gz")
    assert "flair.nii.gz" in outcome.error
    assert outcome.metrics["whole tumour"]["dice"] == 0
    assert not (tmp_path / "m.nii.gz").exists()


def test_failing_on_a_healthy_brain_earns_nothing(files, tmp_path):
    empty = tmp_path / "seg.nii.gz"
    nibabel.save(nibabel.Nifti1Image(np.zeros((4, 4, 4), np.uint8), np.eye(4)), empty)
    outcome = failed_case(replace(files, mask=empty), TUMOUR, "Out of memory.", Scoring())
    assert outcome.metrics["whole tumour"]["dice"] == 0


def test_an_outside_mask_is_scored_on_any_grid(files, tmp_path):
    flipped = nibabel.load(files.mask.path).slicer[::-1]
    flipped.to_filename(path := tmp_path / "theirs.nii.gz")
    outcome = score_mask(files, path, Scoring(masks=BRATS))
    assert [(each["dice"], each["hd95"]) for each in outcome.metrics.values()] == [(1, 0)] * 3


def test_an_absent_outside_mask_is_a_miss(files):
    scores = score_mask(files, None).metrics["whole tumour"]
    assert (scores["dice"], scores["precision"], scores["lesions_missed"]) == (0, 0, 1)
    assert scores["hd95"] == pytest.approx(2 * np.linalg.norm(nibabel.load(files.mask.path).shape))


def test_non_convergence_reaches_the_user(files, tmp_path):
    hasty = override(TUMOUR, {"em.iterations": 1, "sfla.learning": 0})
    assert NOT_CONVERGED in run_case(files, hasty, 0, tmp_path / "mask.nii.gz").notes
