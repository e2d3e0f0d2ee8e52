import pytest

from labelpond.errors import InputError
from labelpond_web.reviews.queues.corrections import apply_corrections
from labelpond_web.reviews.services import judge_photo, start_review
from labelpond_web.reviews.signoff import content_hash, sign_off
from labelpond_web.runs.services import relabel


def test_a_sign_off_lapses_with_a_verdict_or_new_labels_but_not_a_new_name(run, owner):
    signed = sign_off(run, owner, content_hash(run)).content_hash
    relabel(run, owner, name="renamed")
    review = start_review(run, owner, [owner], "random", 1)
    assert content_hash(run) == signed

    judge_photo(review.verdicts.get(), ["kite"])
    judged = content_hash(run)
    apply_corrections(review, owner)
    assert len({signed, judged, content_hash(run)}) == 3
    with pytest.raises(InputError, match="have changed"):
        sign_off(run, owner, judged)
