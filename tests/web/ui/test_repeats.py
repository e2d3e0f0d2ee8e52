"""Forms that are sent twice, after the sign-in has ended, or from a stale tab."""

import html
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse

from labelpond_web.projects.accounts import user_with_token
from labelpond_web.projects.models import Project, Role
from labelpond_web.ui.models import Submission

NEW = reverse("new-project")


@pytest.fixture
def browser(owner):
    owner.set_password("lily pad 42")
    owner.save()
    client = Client(enforce_csrf_checks=True, headers={"Origin": "http://testserver"})
    client.force_login(owner)
    return client


def hidden_fields(page):
    pairs = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text)
    return {name: html.unescape(value) for name, value in pairs}


def filled_in(browser, url, **fields):
    return hidden_fields(browser.get(url)) | fields


def test_a_form_sent_many_times_at_once_acts_once(browser):
    form = filled_in(browser, NEW, name="Birds")

    def send(_):
        try:
            return browser.post(NEW, form).url
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        answers = set(pool.map(send, range(4)))
    assert answers == {Project.objects.get().get_absolute_url()}
    browser.post(NEW, filled_in(browser, NEW, name="Birds"))
    assert Project.objects.count() == 2  # a new page is a new wish


def test_going_back_to_an_earlier_value_is_no_repeat(browser, project):
    url = reverse("project-settings", args=[project.pk])
    form = filled_in(browser, url)
    for name in "ABA":
        browser.post(url, form | {"name": name})
    assert Project.objects.get().name == "A"


def test_a_repeated_sign_in_gets_the_cookies_that_the_browser_dropped(browser):
    browser.logout()
    form = filled_in(browser, "/login/", username="owner", password="lily pad 42")
    before = browser.cookies.output(header="", attrs=[])
    browser.post("/login/", form)
    browser.cookies.clear()
    browser.cookies.load(before)
    session = browser.post("/login/", form).cookies["labelpond-session"]
    assert (session["httponly"], session["path"], session["samesite"]) == (True, "/", "Lax")
    assert browser.get("/").status_code == 200


def test_reloading_shows_the_same_token_and_it_is_stored_nowhere(browser, client, owner):
    form = filled_in(browser, reverse("tokens"), name="script")
    url = browser.post(reverse("tokens"), form).url
    [secret] = {browser.get(url).context["secret"] for _ in range(2)}
    assert (user_with_token(secret), owner.tokens.count()) == (owner, 1)
    assert secret not in str([list(Submission.objects.values()), dict(browser.session), url])
    client.force_login(owner)
    assert not client.get(url).context["secret"]


def test_reloading_shows_the_same_invitation(browser, project):
    url = reverse("members", args=[project.pk])
    form = filled_in(browser, url, role=Role.REVIEWER)
    pages = [browser.post(url, form, follow=True) for _ in range(2)]
    [link] = {page.context["link"] for page in pages}
    assert ("/join/" in link, project.invitations.count()) == (True, 1)


def test_a_form_outlives_the_end_of_its_sign_in(browser):
    form = filled_in(browser, NEW, name='Birds & "bees"')
    del browser.cookies["labelpond-session"]
    page = browser.post(NEW, form)
    for password in ("mistyped", "lily pad 42"):
        account = {"username": "owner", "password": password}
        page = browser.post("/login/", hidden_fields(page) | account)
    assert f'action="{NEW}"' in page.text
    browser.post(NEW, hidden_fields(page))
    assert Project.objects.get().name == 'Birds & "bees"'


def test_a_stale_tab_may_send_its_form_again_but_another_site_may_not(browser):
    form = filled_in(browser, NEW, name="Birds")
    browser.cookies["csrftoken"] = "a" * 32
    foreign = browser.post(NEW, form, headers={"Origin": "http://example.org"})
    assert (foreign.status_code, "Birds" in foreign.text) == (403, False)
    page = browser.post(NEW, form)
    assert not Project.objects.exists()
    browser.post(NEW, hidden_fields(page))
    assert Project.objects.get().name == "Birds"


def test_htmx_is_never_given_the_sign_in_page(client):
    answer = client.get(reverse("status"), headers={"HX-Request": "true"})
    assert (answer.status_code, answer.text) == (401, "Your sign-in has ended.")
