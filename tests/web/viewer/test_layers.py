import io

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
from django.urls import reverse
from PIL import Image

from labelpond.segmentation.reading import load_case
from labelpond_web.jobs.store import path_of
from labelpond_web.viewer.scene import scene_of
from tests.web.viewer.requests import fetch, parts

# Where the one labelled voxel is: to the patient's left, in front, and above.
MARK_MM = np.array([-6, 4, 9])


@pytest.fixture(params=["RAS", "LPS", "PIR"])
def reference(request, imported, tmp_path):
    mask = np.zeros((9, 11, 7), np.uint8)
    mask[1, 9, 6] = 4
    affine = nib.affines.from_matvec(np.diag([2, 1, 3]), [-8, -5, -9])
    turn = nib.orientations.ornt_transform(
        *map(nib.orientations.axcodes2ornt, ("RAS", request.param))
    )
    folder = tmp_path / "upload" / "case"
    folder.mkdir(parents=True)
    for name, data in (("flair", mask * 50 + 3), ("seg", mask)):
        nib.Nifti1Image(data, affine).as_reoriented(turn).to_filename(
            folder / f"case_{name}.nii.gz"
        )
    return imported(folder.parent, "scans").current.references.get()


def test_every_orientation_is_shown_alike(signed_in, reference):
    scene = scene_of(reference)
    mask, header = fetch(signed_in, scene["reference"])
    scan, _ = fetch(signed_in, scene["scans"]["flair"])
    assert np.argwhere(mask).tolist() == np.argwhere(scan).tolist() == [[7, 1, 6]]
    assert header["spacing"] == [2, 1, 3]
    assert np.array(header["toWorld"]) @ [7, 1, 6, 1] == pytest.approx(MARK_MM)


def test_an_edit_returns_to_the_scans_own_grid_and_becomes_a_version(signed_in, reference):
    scene = scene_of(reference, can_edit=True)
    mask, _ = fetch(signed_in, scene["reference"])
    mask = np.roll(mask, -1, axis=2)
    edit = signed_in.post(scene["editor"]["save"], parts(mask)).json()["edit"]
    signed_in.post(reverse("adopt-edit", args=[edit]))

    latest = reference.case.references.last()
    before, after = nib.load(reference.files().mask), nib.load(path_of(latest.mask))
    assert latest.version.number == 2
    np.testing.assert_array_equal(after.affine, before.affine)
    [voxel] = np.argwhere(after.get_fdata() == 4)
    assert nib.affines.apply_affine(after.affine, voxel) == pytest.approx(MARK_MM - [0, 0, 3])


def test_a_click_reaches_its_voxel_in_every_orientation(signed_in, reference, finish_jobs):
    scene = scene_of(reference, can_edit=True)
    mask, _ = fetch(signed_in, scene["reference"])
    use, url = {"tool": "exclude", "label": 4, "points": [[7, 1, 6]]}, scene["editor"]["tool"]
    assert signed_in.post(url, parts(mask, use)).status_code == 202
    finish_jobs()
    changes = np.frombuffer(signed_in.post(url, parts(mask, use)).content, "<u4")
    assert changes.tolist() == [mask.ravel("F").argmax(), 1, 4, 0]


def test_a_mask_of_another_size_or_with_unknown_labels_is_refused(signed_in, reference):
    url = scene_of(reference, can_edit=True)["editor"]["save"]
    assert "does not fit the scan" in signed_in.post(url, parts(np.zeros((9, 11, 6)))).text
    assert "labels have changed" in signed_in.post(url, parts(np.full((9, 11, 7), 9))).text
    assert "did not arrive" in signed_in.post(url, {"mask": io.BytesIO(b"cut")}).text
    assert not reference.edits.exists()


def test_slices_with_no_spacing_are_as_thick_as_the_run_took_them(imported, finished, tmp_path):
    (folder := tmp_path / "slices" / "case").mkdir(parents=True)
    for number, pixels in enumerate(np.random.default_rng(0).integers(0, 255, (5, 24, 24), "u1")):
        Image.fromarray(pixels).save(folder / f"case_{number + 1}.png")
    scans = imported(folder.parent, "scans")
    result = finished(scans, "tissue", slice_mm=3).cases.get()
    assert scene_of(result.reference)["spacing"] == [10, 10, 7]
    assert scene_of(result.reference, [result])["spacing"] == [10, 10, 3]


def test_a_mask_downloads_for_slicer_with_its_labels_names(signed_in, reference, tmp_path):
    response = signed_in.get(reverse("reference-mask", args=[reference.pk]), {"format": "seg.nrrd"})
    (path := tmp_path / response.filename).write_bytes(b"".join(response.streaming_content))
    image, labels = sitk.ReadImage(path), reference.version.schema.labels
    assert path.name == f"{reference}.seg.nrrd"
    assert image.GetMetaData("Segment0_Name") == labels[0].name
    assert np.array_equal(sitk.GetArrayFromImage(image).T, load_case(reference.files()).mask.data)
