import gc
from pathlib import Path

import nibabel
import numpy as np
import pytest

import labelpond
from labelpond import InputError

pytestmark = pytest.mark.usefixtures("workspace")


def image(part):
    return nibabel.load(f"scans/phantom_01/phantom_01_{part}.nii.gz")


def test_images_in_memory_are_segmented_and_scored():
    flair = nibabel.Nifti1Image(image("flair").get_fdata(), image("flair").affine)
    result = labelpond.segment({"FLAIR": flair, "mask": image("seg")})
    mask = result.masks["case"]
    found, true = mask.get_fdata() > 0, image("seg").get_fdata() > 0
    assert result.metrics["dice"] == pytest.approx(
        2 * (found & true).sum() / (found.sum() + true.sum())
    )
    np.testing.assert_allclose(mask.affine, flair.affine)
    assert result.to_frame()["dice"][0] == result.metrics["dice"] > 0.8

    saved, folder = result.save("out"), result.folder
    del result
    gc.collect()
    assert not folder.exists()
    assert np.array_equal(nibabel.load(saved / "masks/case.nii.gz").dataobj, mask.dataobj)


def test_saving_spares_the_users_own_masks():
    result = labelpond.segment(image("flair"), preset="paper")
    Path("theirs/masks").mkdir(parents=True)
    Path("theirs/masks/phantom_01.nii.gz").write_text("hours of work")
    with pytest.raises(InputError, match="did not write"):
        result.save("theirs")


@pytest.mark.parametrize(
    ("scans", "message"),
    [
        (np.zeros((8, 8, 8)), "no voxel size"),
        ({"flair": 3}, "Scans are a path"),
        ({"../up": {"flair": "train.csv"}}, "cannot be"),
    ],
)
def test_bad_scans_are_named(scans, message):
    with pytest.raises(InputError, match=message):
        labelpond.segment(scans)
