"""Changes to projects and their members."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from labelpond.errors import InputError
from labelpond_web.projects.activity import log
from labelpond_web.projects.keys import new_secret
from labelpond_web.projects.models import Invitation, Membership, Project, Role

INVITATION_LIFE = timedelta(days=7)


@transaction.atomic
def create_project(owner: User, name: str, description: str = "") -> Project:
    project = Project.objects.create(name=name, description=description)
    project.memberships.create(user=owner, role=Role.OWNER)
    log(project.pk, owner, "created the project")
    return project


@transaction.atomic
def invite(project: Project, user: User, role: Role) -> str:
    """The secret of a new invitation."""
    secret, digest = new_secret()
    expires = timezone.now() + INVITATION_LIFE
    project.invitations.create(role=role, digest=digest, created_by=user, expires=expires)
    log(project.pk, user, f"made an invitation for the {role.label.lower()} role")
    return secret


@transaction.atomic
def join(invitation: Invitation, user: User) -> None:
    """Uses the invitation up. Someone who is a member already keeps their role, and the link."""
    project = invitation.project
    if project.memberships.filter(user=user).exists():
        return
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise InputError("This invitation has just been used.")
    project.memberships.create(user=user, role=invitation.role)
    log(project.pk, user, f"joined as {Role(invitation.role).label.lower()}")


@transaction.atomic
def change_role(membership: Membership, user: User, role: Role | None) -> None:
    """None removes the member."""
    project = Project.objects.select_for_update().get(pk=membership.project_id)
    if role != Role.OWNER:
        if not project.memberships.filter(role=Role.OWNER).exclude(pk=membership.pk).exists():
            raise InputError("A project needs an owner. Make someone else one first.")
        # Otherwise a former owner could come back through a link of their own.
        project.invitations.filter(created_by=membership.user).delete()
    if role is None:
        membership.delete()
        log(project.pk, user, f"removed {membership.user}")
    else:
        project.memberships.filter(pk=membership.pk).update(role=role)
        log(project.pk, user, f"gave {membership.user} the {role.label.lower()} role")
