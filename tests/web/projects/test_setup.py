from django.contrib.auth.models import User

from labelpond_web.projects.accounts import setup_path


def account(name):
    return {"username": name, "password1": "lily pad 42", "password2": "lily pad 42"}


def test_the_link_creates_one_owner_once(client):
    link = setup_path()
    assert client.post("/setup/guess/", account("outsider")).status_code == 404
    assert client.post(link, account("owner")).status_code == 302
    assert client.post(link, account("outsider")).status_code == 404
    assert User.objects.get().memberships.get().role == 4
    assert setup_path() is None
