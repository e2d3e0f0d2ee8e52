"""Random samples, blind reviews, limits, and reviewers who lose their role."""

import pytest
from django.urls import reverse

from labelpond.errors import InputError
from labelpond_web.datasets import concepts
from labelpond_web.projects.models import Role
from labelpond_web.projects.services import change_role
from labelpond_web.reviews.comments import add_comment, reply
from labelpond_web.reviews.services import judge_photo, start_review


def test_each_random_sample_is_a_new_draw_unless_it_is_seeded(run, owner):
    def draw(**options):
        review = start_review(run, owner, [owner], "random", 10, **options)
        return list(review.items.values_list("photo", flat=True))

    assert draw() != draw()
    assert draw(seed=3) == draw(seed=3)


@pytest.mark.parametrize(("kind", "preset"), [("photos", "patsi-cedd"), ("scans", "tumour")])
def test_comments_do_not_unblind_a_review(request, client, finished, pair, kind, preset):
    run, (owner, reviewer) = finished(request.getfixturevalue(kind), preset), pair
    verdict = start_review(run, owner, pair, "random", 1, is_blind=True).verdicts.last()
    about = {"photo": verdict.item.photo, "result": verdict.item.result}
    answer = reply(add_comment(run, reviewer, "Is this right?", **about), owner, "Yes.")
    client.force_login(reviewer)
    for url in (reverse("inbox"), answer.get_absolute_url()):
        page = client.get(url).text
        assert 'href="/runs/' not in page
        assert 'href="/case-results/' not in page
    assert f'href="{verdict.get_absolute_url()}"' in page
    assert run.name not in " ".join(map(str, run.dataset.project.activity.all()[:3]))


def test_a_blind_review_hides_its_precision_and_run_until_one_has_judged(signed_in, run, pair):
    review = start_review(run, pair[0], pair, "random", 3, is_blind=True)
    for reviewer, is_shown in zip(reversed(pair), (False, True), strict=True):
        for verdict in review.verdicts.filter(reviewer=reviewer):
            judge_photo(verdict, verdict.item.labelled)
        assert ("tags are right" in signed_in.get(review.get_absolute_url()).text) == is_shown
        panel = signed_in.get(reverse("run-reviews", args=[run.pk])).text
        assert (review.get_absolute_url() in panel) == is_shown


def test_tags_have_limits_in_verdicts_and_renames(run, owner):
    verdict = start_review(run, owner, [owner], "random", 1).verdicts.get()
    with pytest.raises(InputError, match="60,000 tags; the limit is 1,000"):
        judge_photo(verdict, map(str, range(60_000)))
    with pytest.raises(InputError, match="the limit is 200"):
        judge_photo(verdict, ["x" * 201])
    with pytest.raises(InputError, match="the limit is 200"):
        concepts.rename(run.dataset, owner, verdict.item.labelled[:1], "x" * 10**6)


def test_a_demoted_reviewer_is_offered_no_items_and_editors_are_told(client, run, pair):
    owner, demoted = pair
    review = start_review(run, owner, pair, "random", 2)
    change_role(demoted.memberships.get(), owner, Role.VIEWER)
    client.force_login(demoted)
    for url in (reverse("inbox"), reverse("reviews", args=[run.dataset_id])):
        assert "left for you" not in client.get(url).text
    page = client.get(review.get_absolute_url()).text
    assert "/verdicts/" not in page
    assert "reviewer can no longer review" in page
