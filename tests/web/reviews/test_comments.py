from django.urls import reverse

from labelpond_web.reviews.comments import add_comment


def test_a_reply_waits_in_the_inbox_until_its_thread_is_opened(client, run, pair):
    owner, reviewer = pair
    thread = add_comment(run, reviewer, "Is this sea?", column=0)
    url = reverse("comments", args=[run.pk])
    client.force_login(owner)
    client.post(f"{url}?column=0&thread={thread.pk}", {"text": "A lake."}, follow=True)
    assert not owner.unread_notices.exclude(comment=None).exists()

    client.force_login(reviewer)
    assert "A lake." not in client.get(url).text
    assert "A lake." in client.get("/inbox/").text
    assert "A lake." in client.get(f"{url}?column=0").text
    assert "A lake." not in client.get("/inbox/").text
