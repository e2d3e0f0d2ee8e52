import pytest
from django.contrib.auth.models import User
from django.db import IntegrityError
from django.urls import reverse

from labelpond.errors import InputError
from labelpond_web.projects.models import Role
from labelpond_web.projects.services import change_role, invite


def sign_up(client, secret, name):
    account = {"username": name, "password1": "lily pad 42", "password2": "lily pad 42"}
    response = client.post(reverse("join", args=[secret]), account)
    client.logout()
    return response.status_code


def test_an_invitation_works_once(client, project, owner):
    secret = invite(project, owner, Role.REVIEWER)
    assert sign_up(client, secret, "invited") == 302
    assert sign_up(client, secret, "outsider") == 404
    assert project.memberships.get(user__username="invited").role == Role.REVIEWER
    assert not User.objects.filter(username="outsider").exists()


def test_an_expired_invitation_does_not_work(client, project, owner):
    secret = invite(project, owner, Role.VIEWER)
    project.invitations.update(expires=project.created)
    assert sign_up(client, secret, "late") == 404


def test_a_disabled_owners_links_stop_working(client, project, owner):
    secret = invite(project, owner, Role.OWNER)
    User.objects.update(is_active=False)
    assert sign_up(client, secret, "returning") == 404


def test_a_removed_owners_links_stop_working(client, project, owner, member):
    successor = member(Role.EDITOR)
    secret = invite(project, owner, Role.OWNER)
    with pytest.raises(InputError, match="needs an owner"):
        change_role(owner.memberships.get(), owner, None)
    change_role(successor.memberships.get(), owner, Role.OWNER)
    change_role(owner.memberships.get(), successor, None)
    assert sign_up(client, secret, "returning") == 404


def test_the_log_cannot_be_rewritten_and_exports_as_text(signed_in, project):
    line = project.activity.get()
    line.action = "did nothing"
    with pytest.raises(IntegrityError):
        line.save()
    project.activity.create(actor="+actor", action="=1+1")
    rows = signed_in.get(reverse("export-activity", args=[project.pk])).text.splitlines()
    assert rows[1].endswith("owner,created the project")
    assert rows[2].endswith("'+actor,'=1+1")


def test_an_invitation_raises_a_members_role_and_never_lowers_it(client, project, owner, member):
    client.force_login(user := member(Role.REVIEWER))
    for role, said in ((Role.EDITOR, "now have the editor role"), (Role.VIEWER, "link is unused")):
        link = reverse("join", args=[invite(project, owner, role)])
        assert said in client.post(link, follow=True).text
        assert user.memberships.get().role == Role.EDITOR
    assert project.invitations.get().role == Role.VIEWER
