"""What holds for every preset."""

import json
from dataclasses import replace

import numpy as np
import pytest

from labelpond.annotation.metrics.ranking import mean_average_precision
from labelpond.annotation.model import Model
from labelpond.annotation.pipeline import fit
from labelpond.annotation.presets import PAPER_RUNS, PRESETS
from labelpond.annotation.pretrained import runtime
from labelpond.errors import InputError
from labelpond.settings import changed_settings, list_settings, override
from tests.engine.annotation.samples import rows_of, training_for

LEARNERS = [name for name in PRESETS if PRESETS[name].learns]


@pytest.mark.parametrize("preset", list(PRESETS))
def test_a_saved_model_predicts_the_same_in_any_batch(preset, tmp_path):
    training = training_for(PRESETS[preset])
    model = fit(PRESETS[preset], training)
    model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    assert (loaded.annotator, loaded.hashes) == (model.annotator, training.hashes)
    assert loaded.fit.details == model.fit.details
    np.testing.assert_equal(
        *(each.fit.suspects and vars(each.fit.suspects) for each in (loaded, model))
    )
    whole, alone = model.predict(training.vectors), loaded.predict(rows_of(training, [7]).vectors)
    assert (whole.scores.dtype, whole.decided.dtype) == (np.float32, bool)
    assert np.array_equal(alone.scores, whole.scores[7:8])
    assert np.array_equal(alone.decided, whole.decided[7:8])


@pytest.mark.parametrize("preset", LEARNERS)
def test_file_order_changes_nothing_and_a_photo_finds_itself(preset):
    training = training_for(PRESETS[preset], count=60)
    backwards = rows_of(training, slice(None, None, -1))
    first, second = (
        fit(PRESETS[preset], t).predict(training.vectors) for t in (training, backwards)
    )
    assert np.array_equal(first.scores, second.scores)
    assert first.galleries[0].rows[:, 0].tolist() == list(range(60))
    assert np.array_equal(first.galleries[0].rows, 59 - second.galleries[0].rows)


@pytest.mark.parametrize("preset", [name for name in LEARNERS if name != "taught"])  # it has none
def test_validation_does_not_credit_copies_or_noise(preset):
    training = training_for(PRESETS[preset], count=100, shares=(0.3,) * 6)
    noise = np.random.default_rng(1).permutation(training.tags)
    doubled = rows_of(replace(training, tags=noise), np.arange(200) % 100)
    assert fit(PRESETS[preset], doubled).fit.validation["map"] < noise.mean() + 0.1


@pytest.mark.parametrize("preset", LEARNERS)
@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("tags", [[[1], [0]], [[1, 1], [1, 0], [1, 0]]])
def test_the_least_that_can_be_learnt_from(preset, flat, tags):
    training = training_for(PRESETS[preset], len(tags), (0.5,) * len(tags[0]))
    vectors = {key: array * (not flat) for key, array in training.vectors.items()}
    model = fit(PRESETS[preset], replace(training, vectors=vectors, tags=np.array(tags, bool)))
    json.dumps([model.fit.tuned, model.fit.validation, model.fit.details], allow_nan=False)
    assert np.isfinite(model.predict(training.vectors).scores).all()


@pytest.mark.parametrize("preset", LEARNERS)
def test_one_photo_is_too_few(preset):
    with pytest.raises(InputError, match="two different training photos"):
        fit(PRESETS[preset], rows_of(training_for(PRESETS[preset]), [0, 0]))


@pytest.mark.parametrize("preset", PAPER_RUNS)
def test_yes_no_keeps_the_tags_and_costs_ap(preset):
    training = training_for(PRESETS[preset])
    models = [fit(override(PRESETS[preset], {"yes_no": x}), training) for x in ("false", "true")]
    scored, answered = (model.predict(training.vectors) for model in models)
    assert np.array_equal(answered.scores, scored.decided)
    assert models[1].fit.validation["map"] < models[0].fit.validation["map"]


def test_the_frequency_baseline_is_chance():
    training = training_for(PRESETS["frequency"])
    model = fit(PRESETS["frequency"], training)
    prediction = model.predict(training.vectors)
    assert prediction.scores[5] == pytest.approx(training.tags.mean(axis=0))
    assert prediction.tags_of(5) == ["thing 0"]
    chance = mean_average_precision(prediction.scores, training.tags)
    assert model.fit.validation["map"] == pytest.approx(chance)


@pytest.mark.parametrize("preset", list(PRESETS))
def test_every_setting_is_explained_and_reads_back(preset):
    settings = list(list_settings(PRESETS[preset]))
    assert all(setting.help for setting in settings)
    assert all(each.choices or each.bounds or "commas" in each.help for each in settings)
    retyped = override(PRESETS[preset], {setting.key: setting.text for setting in settings})
    assert changed_settings(PRESETS[preset], retyped) == {}


def test_downloads_are_those_of_the_descriptors(monkeypatch):
    monkeypatch.setattr(runtime, "pending_downloads", lambda weights: {weights.repository: 1})
    counts = {name: len(PRESETS[name].pending_downloads()) for name in PRESETS}
    assert {name: n for name, n in counts.items() if n} == {
        "best": 2,
        "fast": 1,
        "zero-shot": 1,
        "taught": 2,
    }
