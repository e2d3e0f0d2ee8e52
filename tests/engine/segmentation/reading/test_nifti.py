import nibabel as nib
import numpy as np
import pytest

from labelpond.errors import InputError
from labelpond.segmentation.reading import read_volume, write_volume
from labelpond.segmentation.volume import Volume

AFFINE = np.array([[0, -2, 0, 9], [1, 0, 0, -4], [0, 0, 3, 7], [0, 0, 0, 1.0]])
DATA = np.random.default_rng(0).integers(0, 32768, (5, 6, 7)).astype(np.int16)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scan.nii.gz"


@pytest.mark.parametrize("kind", [nib.Nifti1Image, nib.Nifti2Image])
@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
@pytest.mark.parametrize("order", "<>")
def test_reading_agrees_with_nibabel_whatever_the_file_is_called(tmp_path, kind, name, order):
    image = kind(DATA[..., None] / 7 - 100, AFFINE, kind.header_class(endianness=order))
    image.set_data_dtype(np.int16)  # which makes nibabel store a slope and an intercept
    image.header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"remark"))
    nib.save(image, tmp_path / name)
    expected = nib.load(tmp_path / name).get_fdata()[..., 0]
    volume = read_volume((tmp_path / name).rename(tmp_path / "stored"))
    np.testing.assert_allclose(volume.data, expected)
    np.testing.assert_allclose(volume.affine, AFFINE)
    write_volume(volume, tmp_path / "copy.nii.gz")
    np.testing.assert_allclose(nib.load(tmp_path / "copy.nii.gz").get_fdata(), expected)


def test_a_mask_keeps_its_scans_qform_and_sform_but_not_its_scaling(path, tmp_path):
    image = nib.Nifti1Image(DATA / 7, None, dtype=np.int16)
    image.set_qform(np.diag([1, 2, 3, 1]), "scanner")
    image.set_sform(AFFINE, "mni")
    nib.save(image, path)
    scan = read_volume(path)
    for name in ("a.nii.gz", "b.nii.gz"):
        write_volume(Volume(DATA > 9000, scan.affine, header=scan.header), tmp_path / name)
    mask = nib.load(tmp_path / "a.nii.gz")
    assert np.asanyarray(mask.dataobj).dtype == np.uint8
    assert np.array_equal(mask.dataobj, DATA > 9000)
    assert (mask.header["qform_code"], mask.header["sform_code"]) == (1, 4)
    assert np.array_equal(mask.get_qform(), image.get_qform())
    assert np.array_equal(mask.get_sform(), AFFINE)
    assert (tmp_path / "a.nii.gz").read_bytes() == (tmp_path / "b.nii.gz").read_bytes()


def test_a_volume_without_a_header_is_written_on_its_affine(path):
    write_volume(Volume(DATA.astype(np.int64), AFFINE), path)
    assert np.array_equal(nib.load(path).dataobj, DATA)
    assert np.array_equal(nib.load(path).affine, AFFINE)


def test_microns_become_millimetres(path):
    image = nib.Nifti1Image(DATA, np.diag([500, 500, 2000, 1]))
    image.header.set_xyzt_units("micron")
    nib.save(image, path)
    assert read_volume(path).spacing_mm.tolist() == [0.5, 0.5, 2]


def test_each_fault_names_the_file_and_the_reason(path, monkeypatch):
    write_volume(Volume(DATA, AFFINE), path)
    whole = path.read_bytes()
    wrong_checksum = whole[:-8] + bytes(4) + whole[-4:]
    faults = {b"": "empty", b"hi": "Not a NIfTI", whole[:-60]: "cut", wrong_checksum: "damaged"}
    for content, reason in faults.items():
        path.write_bytes(content)
        with pytest.raises(InputError, match=rf"scan\.nii\.gz: .*{reason}"):
            read_volume(path)
    path.write_bytes(whole)
    monkeypatch.setenv("LABELPOND_MAX_VOXELS", "100")
    with pytest.raises(InputError, match="5 by 6 by 7 voxels"):
        read_volume(path)
