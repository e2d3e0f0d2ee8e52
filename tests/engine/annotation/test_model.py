import pytest

from labelpond.annotation.model import Model
from labelpond.annotation.pipeline import fit
from labelpond.annotation.presets import PRESETS
from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "newer Labelpond"),
        ({"format": "other"}, "not a photo annotation model"),
        (
            {"descriptor_versions": {"cedd": 0}},
            "version 0 of the cedd descriptor.*Fit the model again",
        ),
        ({"descriptor_versions": {"cedd": 99}}, "version 99 of the cedd descriptor.*Upgrade"),
    ],
)
def test_a_foreign_file_is_refused(training, tmp_path, change, message):
    fit(PRESETS["patsi-cedd"], training).save(tmp_path / "model")
    arrays, header = load_arrays(tmp_path / "model")
    save_arrays(tmp_path / "changed", arrays, header | change)
    with pytest.raises(InputError, match=message):
        Model.load(tmp_path / "changed")
