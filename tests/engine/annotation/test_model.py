import numpy as np
import pytest

from labelpond.annotation.model import Model
from labelpond.annotation.pipeline import fit
from labelpond.annotation.presets import PRESETS
from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError
from labelpond.settings import list_settings


@pytest.mark.parametrize("preset", list(PRESETS))
def test_a_saved_model_predicts_the_same_in_any_batch(preset, training, tmp_path):
    model = fit(PRESETS[preset], training)
    model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    assert (loaded.annotator, loaded.hashes) == (model.annotator, training.hashes)
    assert loaded.fit.details == model.fit.details
    whole = model.predict(training.vectors)
    alone = loaded.predict({key: vectors[7:8] for key, vectors in training.vectors.items()})
    assert np.array_equal(alone.scores, whole.scores[7:8])
    assert np.array_equal(alone.decided, whole.decided[7:8])


@pytest.mark.parametrize("preset", list(PRESETS))
def test_every_setting_is_explained_and_bounded(preset):
    for setting in list_settings(PRESETS[preset]):
        assert setting.help
        assert setting.choices or setting.bounds


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 99}, "newer Labelpond"), ({"format": "other"}, "not a photo annotation model")],
)
def test_a_foreign_file_is_refused(training, tmp_path, change, message):
    fit(PRESETS["patsi-cedd"], training).save(tmp_path / "model")
    arrays, header = load_arrays(tmp_path / "model")
    save_arrays(tmp_path / "changed", arrays, header | change)
    with pytest.raises(InputError, match=message):
        Model.load(tmp_path / "changed")
