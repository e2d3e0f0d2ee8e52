import numpy as np
import pytest
from safetensors.numpy import load_file

from labelpond.annotation import blocks, prediction
from labelpond.annotation.labels import Answer
from labelpond.annotation.metrics import evaluate
from labelpond.annotation.metrics.decisions import top_tags
from labelpond.annotation.prediction import Gallery, Prediction
from labelpond.comparison.misses import take_rows
from tests.engine.annotation.samples import labels_of

RANDOM = np.random.default_rng(0)
SCORES = RANDOM.integers(1, 6, (41, 13)).astype(np.float32)  # with many ties
NEAREST = RANDOM.integers(0, 9, (41, 3), np.int32)
GALLERY = Gallery("near", NEAREST, SCORES[:, :3], SCORES[:, 3:6])
WHOLE = Prediction(tuple(f"c{column}" for column in range(13)), SCORES, SCORES > 3, (GALLERY,))


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "CELLS_PER_BLOCK", 100)


def test_parts_are_saved_as_one_standard_file(small_blocks, tmp_path):
    assert len(list(WHOLE.parts())) == 6
    Prediction.save_parts(tmp_path / "saved", WHOLE.parts(), 41)
    loaded = Prediction.concatenate(list(Prediction.load(tmp_path / "saved").parts()))
    np.testing.assert_array_equal(loaded.scores, SCORES)
    np.testing.assert_array_equal(loaded.galleries[0].rows, NEAREST)
    np.testing.assert_array_equal(load_file(tmp_path / "saved")["decided"], WHOLE.decided)
    with pytest.raises(ValueError, match="42 rows"):
        Prediction.save_parts(tmp_path / "short", WHOLE.parts(), 42)


def test_many_photos_are_saved_by_concept_and_read_the_same(small_blocks, monkeypatch, tmp_path):
    monkeypatch.setattr(prediction, "MOST_PHOTOS_SAVED_BY_ROW", 40)
    Prediction.save_parts(tmp_path / "saved", WHOLE.parts(), 41)
    np.testing.assert_array_equal(load_file(tmp_path / "saved")["scores"], SCORES.T)
    loaded = Prediction.load(tmp_path / "saved")
    assert loaded.scores[:, 5].flags.contiguous
    joined = Prediction.concatenate(list(loaded.parts()))
    np.testing.assert_array_equal(joined.scores, SCORES)
    np.testing.assert_array_equal(joined.decided, WHOLE.decided)
    np.testing.assert_array_equal(joined.galleries[0].rows, NEAREST)
    truth = labels_of(np.random.default_rng(1).choice(list(Answer), (41, 13)))
    assert evaluate(loaded, truth).overall == evaluate(WHOLE, truth).overall


def test_metrics_do_not_depend_on_the_blocks(monkeypatch):
    rows = np.arange(41)[::-2]
    truth = labels_of(np.random.default_rng(1).choice(list(Answer), (len(rows), 13)))
    expected = evaluate(WHOLE.take(rows), truth)
    monkeypatch.setattr(blocks, "CELLS_PER_BLOCK", 100)
    assert evaluate(WHOLE, truth, rows) == expected


def test_top_tags_are_the_first_of_a_stable_sort():
    expected = np.zeros(SCORES.shape, bool)
    np.put_along_axis(expected, np.argsort(-SCORES, axis=1, kind="stable")[:, :5], True, axis=1)
    np.testing.assert_array_equal(top_tags(SCORES, 5), expected)


def test_failed_photos_rank_last_in_every_part(small_blocks):
    rows = np.where(np.arange(41) % 9, np.arange(41), -1)
    taken = Prediction.concatenate(list(take_rows(WHOLE, rows)))
    np.testing.assert_array_equal(taken.scores[rows >= 0], SCORES[rows >= 0])
    assert taken.scores[rows < 0].max() < SCORES.min()
    assert not taken.decided[rows < 0].any()
