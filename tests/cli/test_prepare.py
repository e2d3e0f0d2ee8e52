import csv

import joblib
import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from click.testing import CliRunner

from benchmarks import degraded
from labelpond.segmentation.phantoms import DrawnLesion, phantom
from labelpond.segmentation.reading import write_volume
from labelpond.segmentation.volume import Volume
from labelpond_web.cli import main


def labelpond(*arguments):
    with joblib.parallel_config("sequential"):
        return CliRunner().invoke(main, list(map(str, arguments)))


def write(folder, **volumes):
    folder.mkdir(parents=True)
    for name, volume in volumes.items():
        write_volume(volume, folder / f"{name}.nii.gz")


def voxels(path):
    return nibabel.load(path).get_fdata()


def table(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


@pytest.fixture(scope="module")
def scans():
    return phantom("p", np.random.default_rng(0)).scans


def test_prepare_writes_the_brain_aligned_scans_and_transforms_that_itk_reads(scans, tmp_path):
    movement = degraded.movement(scans["t2"], 6, 6, np.random.default_rng(0))
    t2 = Volume(scans["t2"].data, movement @ scans["t2"].affine)
    write(tmp_path / "raw/p", flair=scans["flair"], t2=t2, t1=scans["t1"])
    out = tmp_path / "out"
    assert "Prepared 1 of 1" in labelpond("prepare", tmp_path / "raw", "--out", out).output

    assert np.array_equal(voxels(out / "brains/p.nii.gz"), scans["flair"].data > 0)
    assert np.array_equal(voxels(out / "scans/p/t1.nii.gz"), scans["t1"].data)
    fixed, moving = (sitk.ReadImage(tmp_path / f"raw/p/{name}.nii.gz") for name in ("flair", "t2"))
    transform = sitk.ReadTransform(out / "transforms/p/t2_to_flair.txt")
    by_itk = sitk.GetArrayFromImage(sitk.Resample(moving, fixed, transform)).T
    for aligned in (voxels(out / "scans/p/t2.nii.gz"), by_itk):
        assert np.corrcoef(aligned.ravel(), scans["t2"].data.ravel())[0, 1] > 0.995
    assert table(out / "preparation.csv")[0]["flags"] == "movement"


def test_prepare_keeps_files_that_it_did_not_write(scans, tmp_path):
    write(tmp_path / "raw/p", flair=scans["flair"])
    write(tmp_path / "out/scans/p", flair=scans["t1"])
    result = labelpond("prepare", tmp_path / "raw", "--out", tmp_path / "out")
    assert "did not write" in result.output
    assert np.array_equal(voxels(tmp_path / "out/scans/p/flair.nii.gz"), scans["t1"].data)


@pytest.mark.parametrize(("slices", "is_used"), [(40, True), (7, False)])
def test_a_brain_mask_beside_the_scans_is_used_if_it_can_be_a_brain(
    scans, tmp_path, slices, is_used
):
    whole = scans["flair"].data > 0
    drawn = whole & (np.arange(whole.shape[2]) < slices)
    brain_mask = Volume(drawn.astype(np.uint8), scans["flair"].affine)
    write(tmp_path / "raw/p", flair=scans["flair"], brain_mask=brain_mask)
    result = labelpond("prepare", tmp_path / "raw", "--out", tmp_path / "out")
    assert np.array_equal(voxels(tmp_path / "out/brains/p.nii.gz"), drawn if is_used else whole)
    assert ("brain mask is not used" in result.output) != is_used


def test_segment_reports_growth_and_new_and_vanished_lesions(tmp_path):
    visits = {
        "2020-01-01": [DrawnLesion((32, 30, 10), 16), DrawnLesion((-32, -35, 10), 14)],
        "2020-03-01": [DrawnLesion((32, 30, 10), 22), DrawnLesion((34, -40, 5), 14)],
    }
    for day, lesions in visits.items():
        flair = phantom("p", np.random.default_rng(0), lesions).scans["flair"]
        movement = degraded.movement(flair, 25, 8, np.random.default_rng(int(day[6])))
        write(tmp_path / "raw/P1" / day, flair=Volume(flair.data, movement @ flair.affine))
    assert labelpond("segment", tmp_path / "raw", "--out", tmp_path / "out").exit_code == 0

    before, after = (float(row["whole tumour (ml)"]) for row in table(tmp_path / "out/volumes.csv"))
    [change] = table(tmp_path / "out/visits.csv")
    assert (change["patient"], change["previous"], change["days"]) == ("P1", "P1_2020-01-01", "60")
    assert float(change["change_ml"]) == pytest.approx(after - before)
    assert (change["new_lesions"], change["vanished_lesions"]) == ("1", "1")
    lesions = table(tmp_path / "out/lesions.csv")
    assert [(row["place"].split(",")[0], row["change"]) for row in lesions] == [
        ("right", ""),
        ("left", "gone at the next visit"),
        ("right", ""),
        ("right", "new"),
    ]
