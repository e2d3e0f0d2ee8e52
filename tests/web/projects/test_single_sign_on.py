"""Against a real provider process on loopback."""

import subprocess
import sys
from pathlib import Path

import pytest
import requests
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from labelpond_web.projects.accounts import reset_path
from labelpond_web.projects.keys import new_secret
from labelpond_web.projects.models import Role
from labelpond_web.projects.services import invite

ADDRESS = "owner@example.org"


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    database = tmp_path_factory.mktemp("provider") / "provider.sqlite3"
    arguments = ["tests.oidc_provider", database, "http://localhost/login/sso/finish/"]
    root = Path(__file__).parents[3]
    command = [sys.executable, "-m", *arguments]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()
        process.terminate()


@pytest.fixture(autouse=True)
def configured(issuer, settings, owner):
    settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = issuer, "id", "key"
    settings.PUBLIC_URL = "http://localhost"  # a provider sends codes over http only to loopback
    owner.email = ADDRESS
    owner.set_password("secret")
    owner.save()


def way_back(client, **query):
    """Sign in at the provider, and return the address that it sends the browser to."""
    authorise = client.get(reverse("sso-start"), query).url
    answer = requests.get(authorise, allow_redirects=False)
    assert answer.is_redirect, answer.text
    return answer.headers["Location"]


def signed_in_as(client, **query):
    client.get(way_back(client, **query))
    return get_user(client)


def test_an_equal_email_address_and_name_take_over_no_account(client, settings, owner):
    assert "Sign in with single sign-on" in client.get(reverse("login")).text
    assert signed_in_as(client).is_anonymous
    settings.OIDC_ADMITS_ANYONE = True
    newcomer = signed_in_as(client)
    assert (newcomer.username, newcomer.email, newcomer.is_superuser) == ("Owner-2", ADDRESS, False)
    assert not newcomer.memberships.exists()
    assert signed_in_as(Client()) == newcomer


def test_an_invitation_admits_an_identity_until_its_account_is_disabled(client, project, owner):
    invite(project, owner, Role.EDITOR, secret := new_secret())
    newcomer = signed_in_as(client, invitation=secret)
    assert project.memberships.get(user=newcomer).role == Role.EDITOR
    User.objects.filter(pk=newcomer.pk).update(is_active=False)
    other = Client()
    assert other.get(way_back(other)).status_code == 403


def test_a_link_needs_confirming_and_ends_with_a_password_reset(signed_in, owner):
    assert "Link Owner?" in signed_in.get(way_back(signed_in), follow=True).text
    assert signed_in_as(Client()).is_anonymous
    signed_in.post(reverse("account"), {"link": ""})
    assert signed_in_as(Client()) == owner

    owner.refresh_from_db()
    form = signed_in.get(reset_path(owner)).url
    signed_in.post(form, dict.fromkeys(["new_password1", "new_password2"], "a new long phrase"))
    assert signed_in_as(Client()).is_anonymous


def test_another_browsers_answer_signs_nobody_in(client, settings):
    settings.OIDC_ADMITS_ANYONE = True
    assert "did not succeed" in client.get(way_back(Client())).text
    assert get_user(client).is_anonymous


@pytest.mark.parametrize(("asked", "given"), [("/inbox/", "/inbox/"), ("//example.org/", "/")])
def test_the_way_onward_stays_on_this_site(asked, given, client, settings):
    settings.OIDC_ADMITS_ANYONE = True
    assert client.get(way_back(client, next=asked)).url == given
