from django.contrib.auth.models import User
from django.urls import reverse

from labelpond_web.projects.accounts import create_token, user_with_token


def sign_in(client, password, address="192.0.2.1"):
    return client.post("/login/", {"username": "owner", "password": password}, REMOTE_ADDR=address)


def test_guessing_locks_out_the_guesser_alone(client, owner):
    owner.set_password("right")
    owner.save()
    for _ in range(5):
        assert "correct username and password" in sign_in(client, "wrong").text
    assert "Too many attempts" in sign_in(client, "right").text
    assert sign_in(client, "right", "192.0.2.2").status_code == 302


def test_a_reset_link_works_once_and_revokes_tokens(client, owner):
    secret = create_token(owner, "script")
    assert user_with_token(secret) == owner
    client.force_login(User.objects.create_superuser("administrator"))
    link = client.post(reverse("accounts"), {"account": "owner", "action": "reset"}).context["link"]
    client.logout()

    form = client.get(link).url
    client.post(form, {"new_password1": "lily pad 42", "new_password2": "lily pad 42"})
    assert sign_in(client, "lily pad 42").status_code == 302
    assert "expired or been used" in client.get(link).text
    assert user_with_token(secret) is None


def test_a_project_owner_cannot_reset_passwords(signed_in, project):
    assert signed_in.get(reverse("accounts")).status_code == 403
