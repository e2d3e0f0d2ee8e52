from dataclasses import replace

import numpy as np
import pytest

from labelpond.annotation.annotators.multi_patsi import MultiPatsi
from labelpond.annotation.metrics.answer_key import AnswerKey
from labelpond.annotation.pipeline import fit
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.suspects import doubts, find_suspects
from tests.engine.annotation.samples import training_of, word_photos


@pytest.mark.parametrize(
    "annotator",
    [
        *(PRESETS[name] for name in ("best", "patsi-cedd", "pda-cedd")),
        MultiPatsi(members=["cedd:l2"]),
    ],
    ids=lambda annotator: annotator.kind,
)
def test_flipped_labels_come_first_with_their_neighbours_against_them(annotator):
    concepts, tags, vectors = word_photos(400, (0.3,) * 4, noise=0.08)
    training = training_of(dict.fromkeys(annotator.needs(), vectors), tags, concepts)
    flipped = {(np.flatnonzero(tags[:, 1])[3], 1), (np.flatnonzero(~tags[:, 2])[9], 2)}
    noisy = tags.copy()
    noisy[tuple(np.transpose(list(flipped)))] ^= True
    suspects = fit(annotator, replace(training, tags=noisy)).fit.suspects
    assert set(zip(suspects.rows[:2], suspects.columns[:2], strict=True)) == flipped
    assert np.array_equal(suspects.given, noisy[suspects.rows, suspects.columns])
    assert np.array_equal(suspects.tagged, noisy[suspects.neighbours, suspects.columns[:, None]])
    assert (suspects.tagged[:2].mean(axis=1).round() != suspects.given[:2]).all()
    assert (suspects.neighbours != suspects.rows[:, None]).all()


def test_doubt_is_bayes_rule():
    doubt = doubts(np.array([[0.1], [0.1]]), AnswerKey.complete(np.array([[True], [False]])))
    made_up = 0.05 * 0.5
    wrong, missing = made_up * 0.9 / (made_up * 0.9 + 0.95 * 0.1), 0.005 / (0.005 + 0.975 * 0.9)
    assert doubt.ravel() == pytest.approx([wrong, missing])


def test_the_only_photo_of_a_concept_is_not_suspected():
    key = AnswerKey.complete(np.array([[1, 1], [0, 1], [0, 0]], bool))
    found = find_suspects(np.full((3, 2), 1e-6), np.arange(3), key, lambda rows: rows[:, None])
    assert found.columns.tolist() == [1, 1]
