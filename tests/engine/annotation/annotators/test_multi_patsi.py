import numpy as np
import pytest
from sklearn.metrics import f1_score

from labelpond.annotation.annotators.multi_patsi import MultiPatsi
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.pipeline import fit
from labelpond.errors import InputError
from labelpond.settings import override
from tests.engine.annotation.samples import training_of

CEDD, FCTH = DESCRIPTORS["cedd"], DESCRIPTORS["fcth"]
PAIR = MultiPatsi(members=("cedd:l2", "fcth:l1"))


@pytest.fixture
def specialists():
    """One descriptor shows concept 0 and the other concept 1. Neither shows the rare concept 2."""
    random = np.random.default_rng(0)
    tags = random.random((200, 3)) < [0.3, 0.3, 0]
    tags[0, 2] = True
    noise = random.normal(size=(2, 200, 2))
    return training_of({CEDD: noise[0] + 2 * tags[:, :1], FCTH: noise[1] + 2 * tags[:, 1:2]}, tags)


def test_trust_is_each_members_leave_one_out_f(specialists):
    trust = fit(PAIR, specialists).fit.details["trust"]
    assert trust["members"] == ["cedd, l2", "fcth, l1"]
    assert np.argmax(trust["weights"], axis=0)[:2].tolist() == [0, 1]
    for member, weights, k, t in zip(
        PAIR.panel, trust["weights"], trust["k"], trust["t"], strict=True
    ):
        vectors = specialists.vectors[member.descriptor]
        gaps = np.linalg.norm(vectors[:, None] - vectors, ord=member.distance.order, axis=2)
        nearest = gaps.argsort(axis=1)[:, 1 : k + 1]
        votes = (specialists.tags[nearest] / np.arange(1, k + 1)[:, None]).sum(axis=1)
        decided = votes.astype(np.float32) >= np.float32(t)
        expected = f1_score(specialists.tags, decided, average=None, zero_division=0)
        assert weights == pytest.approx(expected, abs=1e-4)


def test_tags_follow_the_papers_weighted_sum_of_answers(specialists):
    model = fit(PAIR, specialists)
    answers = [fit(member, specialists).predict(specialists.vectors) for member in PAIR.panel]
    signs = np.array([np.where(answer.decided, 1, -1) for answer in answers])
    total = (signs * model.fit.arrays["trust"][:, None]).sum(axis=0)
    expected = (total >= model.fit.tuned["t"]) & (signs > 0).any(axis=0)
    assert np.array_equal(model.predict(specialists.vectors).decided[:, :2], expected[:, :2])


def test_a_concept_that_no_member_is_trusted_for_is_never_given(specialists):
    model = fit(override(PAIR, {"t": "-1"}), specialists)
    assert not model.predict(specialists.vectors).decided[:, 2].any()


def test_together_they_rank_better_than_either(specialists):
    alone = [fit(member, specialists).fit.validation["map"] for member in PAIR.panel]
    assert fit(PAIR, specialists).fit.validation["map"] > max(alone) + 0.05


def test_each_member_has_a_short_gallery(specialists):
    galleries = fit(PAIR, specialists).predict(specialists.vectors).galleries
    assert [gallery.title for gallery in galleries] == ["cedd, l2", "fcth, l1"]
    assert all(gallery.rows.shape[1] <= 5 for gallery in galleries)


def test_the_default_has_a_member_for_each_row_of_table_2():
    assert len(MultiPatsi().needs()) == 22


@pytest.mark.parametrize(
    ("members", "message"),
    [("cedd", "descriptor:distance"), ("cedd:far", "Unknown distance"), ("", "at least 1")],
)
def test_bad_members_are_refused_before_any_work(members, message):
    with pytest.raises(InputError, match=message):
        override(PAIR, {"members": members})


def test_a_fit_can_be_cancelled_before_its_first_member_is_done(specialists):
    shares = []
    fit(PAIR, specialists, shares.append)
    assert 0 < shares[0] < 1 / len(PAIR.members)
    assert max(shares) == 1
