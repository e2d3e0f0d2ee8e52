import csv
import json
import shutil

import joblib
import nibabel
import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import f1_score

from labelpond_web.cli import main


@pytest.fixture
def scans(phantoms, tmp_path):
    return shutil.copytree(phantoms, tmp_path / "scans")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def segment(scans, out, *options, backend="sequential"):
    with joblib.parallel_config(backend):
        return CliRunner().invoke(main, ["segment", str(scans), "--out", str(out), *options])


def table(out):
    with (out / "metrics.csv").open(encoding="utf-8") as file:
        return {row["case"]: row for row in csv.DictReader(file)}


def report(out):
    return json.loads((out / "metrics.json").read_text())


def voxels(path):
    return np.asarray(nibabel.load(path).dataobj).ravel() > 0


def test_masks_and_metrics_agree_with_scikit_learn(scans, out):
    result = segment(scans, out, backend="loky")
    assert result.exit_code == 0, result.output
    dice = {
        name: f1_score(
            voxels(scans / name / f"{name}_seg.nii.gz"), voxels(out / "masks" / f"{name}.nii.gz")
        )
        for name in ("phantom_01", "phantom_02")
    }
    assert {name: float(row["dice"]) for name, row in table(out).items()} == pytest.approx(dice)
    mean = report(out)["summary"]["whole tumour"]["dice"]["mean"]
    assert mean == pytest.approx(np.mean(list(dice.values())))
    assert f"{mean:.3f}" in result.stdout


def test_the_preset_settings_and_seed_are_used_and_recorded(scans, out):
    segment(scans, out, "--preset", "paper", "--set", "sfla.shuffles=3", "--seed", "7")
    saved = report(out)
    assert (saved["parameters"]["kind"], saved["seed"]) == ("paper", 7)
    assert len(saved["cases"][0]["fit"]["sfla_trace"]) == 4


def test_a_bad_case_is_a_miss_and_leaves_no_stale_mask(scans, out):
    segment(scans, out)
    flair = scans / "phantom_01" / "phantom_01_flair.nii.gz"
    flair.write_bytes(flair.read_bytes()[:5000])
    result = segment(scans, out)
    assert result.exit_code == 0
    assert "phantom_01_flair.nii.gz" in result.stderr
    assert float(table(out)["phantom_01"]["dice"]) == 0
    assert [path.name for path in (out / "masks").iterdir()] == ["phantom_02.nii.gz"]


def test_a_case_name_is_not_a_formula(scans, out):
    (scans / "phantom_01").rename(scans / "=1+1")
    segment(scans, out)
    assert "'=1+1" in table(out)


def test_the_users_own_masks_are_not_overwritten(scans, out):
    (out / "masks").mkdir(parents=True)
    (own := out / "masks" / "phantom_01.nii.gz").write_bytes(b"a week of work")
    assert "did not write" in segment(scans, out).stderr
    assert own.read_bytes() == b"a week of work"


def test_results_are_kept_out_of_the_scans(scans):
    assert "outside the scans" in segment(scans, scans / "results").stderr
    assert not (scans / "results").exists()


@pytest.mark.parametrize(
    ("setting", "message"),
    [("band_mm=0", "band_mm"), ("sfla.frogs=3", "two frogs"), ("colour=red", "Unknown setting")],
)
def test_a_bad_setting_gets_one_line(scans, out, setting, message):
    result = segment(scans, out, "--set", setting)
    assert result.exit_code == 1
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_a_folder_without_scans_is_an_error(tmp_path, out):
    (tmp_path / "empty").mkdir()
    result = segment(tmp_path / "empty", out)
    assert result.exit_code == 1
    assert "No scans" in result.stderr


QUICK = ("--set", "trees=30", "--set", "samples=8000", "--set", "contrasts=flair")


def test_a_fold_never_learns_from_the_masks_that_it_is_scored_on(scans, out):
    """Each patient's mask has a label of its own, which only a leak could give back."""
    for label, path in enumerate(sorted(scans.glob("*/*_seg.nii.gz")), start=5):
        image = nibabel.load(path)
        nibabel.Nifti1Image((image.get_fdata() > 0) * np.uint8(label), image.affine).to_filename(
            path
        )
    result = segment(scans, out, "--folds", "2", *QUICK)
    assert result.exit_code == 0, result.output
    summary = report(out)["summary"]
    assert summary["all labels"]["dice"]["mean"] > 0.7
    assert summary["label 5"]["dice"]["mean"] == summary["label 6"]["dice"]["mean"] == 0
    assert {row["fold"] for row in table(out).values()} == {"1", "2"}
    assert (out / "model.safetensors").exists()


def test_a_trained_model_is_saved_and_applies_again(scans, out, tmp_path):
    new = scans / "phantom_02"
    segment(new, out, "--train", str(scans / "phantom_01"), *QUICK)
    assert list(report(out)["summary"]) == ["whole tumour", "tumour core", "enhancing tumour"]
    chances = nibabel.load(out / "probabilities" / "phantom_02.nii.gz").get_fdata().ravel()
    assert 0.8 < chances[voxels(new / "phantom_02_seg.nii.gz")].mean() <= 1

    model, again = str(out / "model.safetensors"), tmp_path / "again"
    segment(new, again, "--model", model, "--region", "oedema=2")
    assert list(report(again)["summary"]) == ["oedema"]
    mask = "masks/phantom_02.nii.gz"
    assert (again / mask).read_bytes() == (out / mask).read_bytes()

    (new / "phantom_02_flair.nii.gz").unlink()
    assert "lacks flair" in segment(new, again, "--model", model).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--folds", "2", "--train", "."), "only one"),
        (("--folds", "2", "--preset", "paper"), "not paper"),
        (("--folds", "1"), "folds"),
        (("--region", "core"), "core=1,3"),
    ],
)
def test_bad_options_get_one_line(scans, out, options, message):
    result = segment(scans, out, *options)
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
