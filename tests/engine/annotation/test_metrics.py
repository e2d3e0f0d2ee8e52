import numpy as np
import pytest
from hypothesis import given, strategies
from scipy.optimize import brentq
from sklearn import metrics as sklearn

from labelpond.annotation.labels import Answer, Labels, Split
from labelpond.annotation.metrics import CONCEPT_METRICS, METRICS, evaluate, precision_recall_curve
from labelpond.annotation.prediction import Prediction
from tests.engine.annotation.samples import labels_of


def evaluated(concepts, scores, true_concepts, tags):
    scores, tags = np.array(scores, np.float32), np.array(tags, bool)
    truth = Labels.from_tags(tuple(true_concepts), tags, np.full(len(tags), Split.TEST))
    return evaluate(Prediction(tuple(concepts), scores, scores >= 2), truth)


@given(strategies.integers(0, 1000))
def test_metrics_agree_with_scikit_learn_despite_ties(seed):
    random = np.random.default_rng(seed)
    scores, tags = random.integers(0, 4, (40, 3)), random.random((40, 3)) < 0.4
    result, decided = evaluated("abc", scores, "abc", tags), scores >= 2
    precision, recall, f, support = sklearn.precision_recall_fscore_support(tags, decided)
    ap = sklearn.average_precision_score(tags, scores, average=None)
    auc = sklearn.roc_auc_score(tags, scores, average=None)
    keys = ["ap", "auc", "prevalence", "support", "precision", "recall", "f"]
    table = [[row[key] for row in result.concepts.values()] for key in keys]
    assert np.allclose(table, [ap, auc, support / 40, support, precision, recall, f], 0, 1e-12)
    means = [result.overall[key] for key in ("auc", "precision", "recall", "f_photo")]
    by_photo = sklearn.f1_score(tags, decided, average="samples", zero_division=np.nan)
    assert means == pytest.approx([auc.mean(), precision.mean(), recall.mean(), by_photo])
    assert result.overall["map"] == pytest.approx(ap.mean())
    assert result.overall["f_macro"] == pytest.approx(f.mean())
    assert result.overall["f_micro"] == pytest.approx(
        sklearn.f1_score(tags, decided, average="micro")
    )
    expected = sklearn.precision_recall_curve(tags[:, 0], scores[:, 0])
    for ours, theirs in zip(
        precision_recall_curve(scores[:, 0], tags[:, 0]), expected, strict=False
    ):
        assert ours == pytest.approx(theirs[-2::-1])


def test_concepts_are_matched_by_name_and_absent_ones_leave_the_means():
    result = evaluated(
        ["sky", "owl"], [[3, 0], [1, 0]], ["fox", "Sky", "elk"], [[1, 1, 0], [0, 0, 0]]
    )
    assert (result.overall["map"], result.covered, result.unseen) == (1, 1, ("fox",))
    assert result.concepts["owl"] == dict.fromkeys(CONCEPT_METRICS) | {
        "prevalence": 0,
        "support": 0,
        "answers": 2,
    }


def test_top_five_counts_a_tag_never_given_as_precision_zero():
    result = evaluated("abcdef", [[6, 5, 4, 3, 2, 1]] * 2, "af", [[1, 1], [0, 0]])
    precision, recall = (1 / 2 + 0) / 2, (1 + 0) / 2
    assert result.overall["top5_f1"] == pytest.approx(2 * precision * recall / (precision + recall))
    parts = [result.overall[f"top5_{key}"] for key in ("precision", "recall", "n_plus")]
    assert parts == [precision, recall, 1]


def test_nothing_to_score_is_not_applicable():
    assert evaluated("a", [[1]], "b", [[1]]).overall == dict.fromkeys(METRICS)
    assert [len(part) for part in precision_recall_curve(np.ones(2), np.zeros(2, bool))] == [0, 0]


@given(strategies.integers(0, 1000), strategies.sampled_from([2, 5, 1000]))
def test_eer_and_interpolated_ap_lie_on_scikit_learns_curves(seed, levels):
    random = np.random.default_rng(seed)
    scores, tags = random.integers(0, levels, 40), random.permutation(40) < 10
    result = evaluated("a", scores[:, None], "a", tags[:, None]).overall
    false_rates, true_rates, _ = sklearn.roc_curve(tags, scores)
    eer = brentq(lambda rate: 1 - rate - np.interp(rate, false_rates, true_rates), -0.1, 1.1)
    precision, recall, _ = sklearn.precision_recall_curve(tags, scores)
    best = [precision[:-1][recall[:-1] >= tenths / 10].max() for tenths in range(11)]
    assert (result["eer"], result["map_interpolated"]) == pytest.approx((eer, np.mean(best)))


@pytest.mark.parametrize(
    ("scores", "auc", "eer"),
    [
        ([4, 3, 2, 1], 1, 0),
        ([1, 2, 3, 4], 0, 1),
        ([1, 1, 1, 1], 0.5, 0.5),
        ([1, 0, 0, 0], 0.75, 1 / 3),
    ],
)
def test_auc_and_eer_by_hand(scores, auc, eer):
    result = evaluated("a", np.transpose([scores]), "a", [[1], [1], [0], [0]]).overall
    assert (result["auc"], result["eer"]) == pytest.approx((auc, eer))


def test_a_concept_on_every_photo_has_ap_but_no_roc():
    result = evaluated("ab", [[1, 1], [2, 0]], "ab", [[1, 1], [1, 0]])
    assert [result.concepts["a"][key] for key in ("ap", "auc", "eer")] == [1, None, None]
    assert (result.overall["auc"], result.overall["eer"]) == (1, 0)


@given(strategies.integers(0, 1000))
def test_unknown_answers_are_skipped(seed):
    random = np.random.default_rng(seed)
    answers = random.choice([Answer.UNKNOWN, Answer.NO, Answer.YES], (60, 2))
    scores = random.integers(0, 4, answers.shape).astype(np.float32)
    result = evaluate(Prediction(("c0", "c1"), scores, scores >= 2), labels_of(answers))
    for column, row in enumerate(result.concepts.values()):
        asked = answers[:, column] != Answer.UNKNOWN
        truth, own = answers[asked, column] == Answer.YES, scores[asked, column]
        assert [row[key] for key in ("ap", "auc", "f", "prevalence", "answers")] == pytest.approx(
            [
                sklearn.average_precision_score(truth, own),
                sklearn.roc_auc_score(truth, own),
                sklearn.f1_score(truth, own >= 2),
                truth.mean(),
                asked.sum(),
            ]
        )
    asked = answers != Answer.UNKNOWN
    micro = sklearn.f1_score(answers[asked] == Answer.YES, scores[asked] >= 2)
    assert result.overall["f_micro"] == pytest.approx(micro)
    [caveat] = result.caveats()
    assert f"rest on {asked.sum()} answers" in caveat


@pytest.mark.parametrize("other", [Answer.ABSENT, Answer.UNKNOWN])
def test_without_a_no_absent_tags_stand_in_and_the_figure_says_so(other):
    scores = np.array([[1, 3], [3, 1]], np.float32)
    truth = labels_of([[Answer.YES, Answer.YES], [other, Answer.NO]])
    result = evaluate(Prediction(("c0", "c1"), scores, scores >= 2), truth)
    assert (result.concepts["c0"]["ap"], result.pessimistic) == (0.5, ("c0",))
    assert "pessimistic" in result.caveats()[0]
