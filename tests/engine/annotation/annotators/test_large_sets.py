"""Sets that are too large to fit whole, made small by lowering the limits."""

from dataclasses import replace

import numpy as np
import pytest

from labelpond.annotation import blocks, pipeline
from labelpond.annotation.annotators.kernel import core, ridge
from labelpond.annotation.annotators.kernel.annotator import KernelPda
from labelpond.annotation.annotators.multi_patsi import MultiPatsi
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.labels import Answer, Labels, Split
from labelpond.annotation.metrics.ranking import average_precisions
from labelpond.annotation.model import Model
from labelpond.progress import unreported
from tests.engine.annotation.samples import answered, training_of, word_photos

SIGLIP = DESCRIPTORS["siglip"]
ANNOTATOR = KernelPda(descriptors=(SIGLIP,), names=False)
TRAINED = 600
CONCEPTS, TAGS, VECTORS = word_photos(1200, np.geomspace(0.2, 0.02, 24), noise=0.25)
TRAINING = training_of({SIGLIP: VECTORS[:TRAINED]}, TAGS[:TRAINED], CONCEPTS)


def predicted(training, annotator=ANNOTATOR):
    model = pipeline.fit(annotator, training)
    return model, model.predict({SIGLIP: VECTORS[TRAINED:]})


def stored(annotator, folder):
    cache = VectorCache(folder)
    cache.store(SIGLIP, TRAINING.hashes, VECTORS[:TRAINED])
    files = [pipeline.PhotoFile(sha256, folder, sha256) for sha256 in TRAINING.hashes]
    labels = Labels.from_tags(CONCEPTS, TRAINING.tags, np.full(TRAINED, Split.TRAIN))
    training = pipeline.gather_training(annotator, files, labels, [], cache, 0)
    assert isinstance(training.vectors[SIGLIP], pipeline.StoredVectors)
    return training


def aps(prediction):
    return average_precisions(prediction.scores, TAGS[TRAINED:])


def test_streamed_weights_are_those_of_the_low_rank_fit(monkeypatch):
    targets, anchors = TAGS.astype(np.float32), VECTORS[:40]
    whole = ridge.solve_low_rank(VECTORS, targets, anchors, 2, 0.3, unreported)
    monkeypatch.setattr(blocks, "CELLS_PER_BLOCK", 200)
    batches = [
        (VECTORS[rows], lambda columns, rows=rows: targets[rows, columns])
        for rows in np.array_split(np.arange(len(VECTORS)), 3)
    ]
    weights = ridge.solve_streamed(batches, len(CONCEPTS), anchors, 2, 0.3)
    np.testing.assert_allclose(weights, whole.weights, atol=1e-3)


@pytest.mark.parametrize("names", [False, True])
def test_concepts_outside_the_core_are_learnt_nearly_as_well(monkeypatch, tmp_path, names):
    annotator = KernelPda(descriptors=(SIGLIP,), names=names)
    _, whole = predicted(TRAINING, annotator)
    monkeypatch.setattr(core, "CORE_CELLS", 8 * TRAINED)
    monkeypatch.setattr(blocks, "CELLS_PER_BLOCK", 10 * TRAINED)
    model, extended = predicted(TRAINING, annotator)
    outside = ~model.fit.arrays["in_core"]
    assert outside.sum() == 16
    assert ("names.weights" in model.fit.arrays) == names
    assert aps(extended)[outside].mean() > aps(whole)[outside].mean() - 0.02
    assert 0.7 < extended.scores[:, outside].sum() / TAGS[TRAINED:, outside].sum() < 1.3
    suspects = model.fit.suspects
    assert len(suspects)
    assert (TAGS[suspects.rows, suspects.columns] == suspects.given).all()
    model.save(tmp_path / "model")
    again = Model.load(tmp_path / "model").predict({SIGLIP: VECTORS[TRAINED:]})
    np.testing.assert_array_equal(again.scores, extended.scores)


def test_photos_outside_the_core_are_learnt_from_without_being_held(monkeypatch, tmp_path):
    monkeypatch.setattr(core, "CORE_PHOTOS", 200)
    monkeypatch.setattr(KernelPda, "most_photos_held", 200)
    rows = core.Core.of(TRAINING).rows
    _, of_sample = predicted(TRAINING.part(rows, np.arange(len(CONCEPTS))))
    training = stored(ANNOTATOR, tmp_path)
    model, extended = predicted(training)
    assert aps(extended).mean() > aps(of_sample).mean() + 0.05
    assert model.fit.details["core"]["photos"] == 200
    assert len(model.digests) == TRAINED
    nearest = extended.galleries[0].rows[:, 0]
    assert np.isin(nearest, rows).all()
    assert np.vecdot(VECTORS[nearest], VECTORS[TRAINED:]).mean() > 0.3


def test_multi_patsi_gives_the_same_from_stored_vectors(monkeypatch, tmp_path):
    monkeypatch.setattr(MultiPatsi, "most_photos_held", 200)
    annotator = MultiPatsi(members=("siglip:cosine", "siglip:l2"), max_k=5)
    _, held = predicted(TRAINING, annotator)
    _, read = predicted(stored(annotator, tmp_path), annotator)
    np.testing.assert_array_equal(read.scores, held.scores)


def test_a_concept_that_few_were_asked_about_keeps_all_its_answers(monkeypatch):
    answers = np.where(TRAINING.tags, Answer.YES, Answer.NO)
    answers[60:, 0] = Answer.UNKNOWN
    training = answered(replace(TRAINING, answers=None), answers)
    _, whole = predicted(training)
    monkeypatch.setattr(core, "CORE_PHOTOS", 300)
    monkeypatch.setattr(core, "CORE_CELLS", 300 * 8)
    chosen = core.Core.of(training)
    assert set(range(60)) <= set(chosen.rows)
    assert 0 in chosen.columns
    assert aps(predicted(training)[1])[0] > aps(whole)[0] - 0.05
