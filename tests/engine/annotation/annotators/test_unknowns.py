"""Fitting on labels with unknown answers, and on keywords that are incomplete."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from labelpond.annotation.annotators.concept_groups import concept_groups
from labelpond.annotation.annotators.voting import NeighbourVoting
from labelpond.annotation.completion import completed, missing_tags
from labelpond.annotation.labels import Answer
from labelpond.annotation.metrics.answer_key import AnswerKey
from labelpond.annotation.pipeline import fit
from labelpond.annotation.presets import PRESETS
from labelpond.settings import override
from tests.engine.annotation.samples import answered, labels_of, rows_of, training_for

UNTUNED = {"kernel.sharpness": 2, "kernel.penalty": 3}  # else other concepts would set them
ANNOTATORS = {name: PRESETS[name] for name in ("best", "patsi-cedd", "pda-cedd")} | {
    "low rank": override(PRESETS["fast"], {"kernel.landmarks": 40, **UNTUNED}),
    "multi-patsi": override(PRESETS["multi-patsi"], {"members": "cedd:l2,fcth:l1"}),
}


def halves(annotator, count=400):
    both = training_for(annotator, 2 * count, shares=(0.4, 0.3, 0.3))
    return rows_of(both, slice(count)), rows_of(both, slice(count, None))


def asked_only(training, photos):
    """The first concept was asked about only on the first `photos`."""
    answers = np.where(training.tags, Answer.YES, Answer.NO)
    answers[photos:, 0] = Answer.UNKNOWN
    return answered(training, answers)


def with_half_lost(training):
    kept = training.tags & (np.random.default_rng(1).random(training.tags.shape) < 0.5)
    return np.where(kept, Answer.YES, Answer.ABSENT)


@pytest.mark.parametrize("name", list(ANNOTATORS))
def test_photos_that_were_never_asked_about_are_not_taken_as_no(name):
    annotator = ANNOTATORS[name]
    training, test = halves(annotator)
    partial = asked_only(training, 120)
    model, naive = (fit(annotator, each) for each in (partial, replace(partial, answers=None)))
    alone = fit(annotator, rows_of(training, slice(120)))
    ours, theirs = (
        f1_score(test.tags[:, 0], each.predict(test.vectors).decided[:, 0])
        for each in (model, alone)
    )
    assert ours > theirs - 0.05
    assert model.fit.validation["map"] > naive.fit.validation["map"] + 0.08
    assert not partial.key.unknown[model.fit.suspects.rows, model.fit.suspects.columns].any()


def test_pda_equals_a_fit_to_the_photos_that_were_asked_about():
    annotator = override(PRESETS["pda-cedd"], {"penalty": 1})
    training, test = halves(annotator, 100)
    partial, alone = (
        fit(annotator, each).predict(test.vectors).scores[:, 0]
        for each in (asked_only(training, 40), rows_of(training, slice(40)))
    )
    assert partial == pytest.approx(alone, abs=1e-5)


def test_frequency_counts_only_answers():
    training = training_for(PRESETS["frequency"])
    model = fit(PRESETS["frequency"], asked_only(training, 30))
    assert model.predict(training.vectors).scores[0, 0] == training.tags[:30, 0].mean(dtype="f4")


def test_the_weight_of_a_neighbour_that_abstains_goes_to_the_others():
    voters = {"starts": np.array([0, 0, 1, 1]), "columns": np.array([0], np.int32)}
    voters |= {"unknown.starts": np.array([0, 1, 1, 1]), "unknown.columns": voters["columns"]}
    voting = NeighbourVoting.of(np.array([[0, 1, 2]]), np.array([[4.0, 3.0, 1.0]]), voters)
    assert [voting.scores(k, 1).item() for k in (1, 2, 3)] == [0, 7, 8 * 3 / 4]


def test_concepts_asked_on_nearly_the_same_photos_share_a_fit():
    unknown = np.arange(100)[:, None] >= [100, 20, 95, 0]
    groups = concept_groups(AnswerKey(np.zeros_like(unknown), unknown))
    assert [(len(each.rows), each.columns.tolist()) for each in groups] == [
        (100, [0, 2]),
        (20, [1]),
    ]


def test_a_concept_with_nothing_but_yeses_is_not_given_to_every_photo():
    training, test = halves(PRESETS["fast"])
    answers = np.where(training.tags, Answer.YES, Answer.NO)
    answers[:, 0] = np.where(
        with_half_lost(training)[:, 0] == Answer.YES, Answer.YES, Answer.UNKNOWN
    )
    decided = fit(PRESETS["fast"], answered(training, answers)).predict(test.vectors).decided
    assert decided[~test.tags[:, 0], 0].mean() < 0.3 < 0.8 < decided[test.tags[:, 0], 0].mean()


def test_incomplete_keywords_give_the_chances_of_the_concepts_themselves():
    training, test = halves(PRESETS["best"])
    patchy = answered(training, with_half_lost(training))
    model, naive = (fit(PRESETS["best"], each) for each in (patchy, replace(patchy, answers=None)))
    assert model.fit.arrays["completeness"] == pytest.approx(0.5, abs=0.15)
    assert model.predict(test.vectors).scores.mean() == pytest.approx(test.tags.mean(), rel=0.2)
    assert naive.predict(test.vectors).scores.mean() < 0.65 * test.tags.mean()


def test_missing_keywords_are_offered_but_never_against_an_answer():
    training, _ = halves(PRESETS["best"])
    answers = with_half_lost(training)
    answers[:40][answers[:40] == Answer.ABSENT] = Answer.NO
    model, labels = (
        fit(PRESETS["best"], answered(training, answers)),
        labels_of(answers, training.concepts),
    )
    offered = missing_tags(labels, model.fit).toarray() > 0
    is_open = answers == Answer.ABSENT
    assert f1_score(training.tags[is_open], offered[is_open]) > 0.65
    whole = model.predict(training.vectors)
    parts = [whole.take(slice(0, 150)), whole.take(slice(150, 400))]
    tags = np.vstack([p.decided for p in completed(parts, np.arange(400), labels, model.fit)])
    assert np.array_equal(tags[~is_open], answers[~is_open] == Answer.YES)
    assert tags[offered].all()
