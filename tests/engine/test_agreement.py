import numpy as np
import pytest
from scipy.stats import binomtest

from labelpond.agreement import agreement, estimate_share


def test_agreement_of_a_hand_worked_case():
    found = agreement(["yy", "yy", "nn", "yn", "y"])
    chance = (5 / 8) ** 2 + (3 / 8) ** 2
    assert (found.questions, found.share) == (4, 0.75)
    assert found.kappa == pytest.approx((0.75 - chance) / (1 - chance))


def test_one_reviewer_gives_no_agreement_and_one_answer_no_kappa():
    assert agreement(["y", "n"]) is None
    assert agreement(["yy", "yy"]).kappa is None


@pytest.mark.parametrize("right", [0, 13, 20])
def test_one_judgement_an_item_gives_wilsons_interval(right):
    found = estimate_share([1] * right + [0] * (20 - right), [1] * 20)
    expected = binomtest(right, 20).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high))


def test_the_interval_covers_the_truth_when_a_photos_tags_go_wrong_together():
    rng, covered = np.random.default_rng(0), []
    for _ in range(2000):
        tags = rng.integers(0, 9, 50)
        found = estimate_share(rng.binomial(tags, rng.beta(1.4, 0.6, 50)), tags)
        covered.append(found.low <= 0.7 <= found.high)
    assert 0.92 <= np.mean(covered) <= 0.98
