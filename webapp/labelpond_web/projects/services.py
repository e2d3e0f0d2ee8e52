"""Changes to projects and their members."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from labelpond.errors import InputError
from labelpond_web.projects.activity import log
from labelpond_web.projects.keys import digest_of, new_secret
from labelpond_web.projects.models import Invitation, Membership, Project, Role

INVITATION_LIFE = timedelta(days=7)


@transaction.atomic
def create_project(owner: User, name: str, description: str = "") -> Project:
    project = Project.objects.create(name=name, description=description)
    project.memberships.create(user=owner, role=Role.OWNER)
    log(project.pk, owner, "created the project")
    return project


@transaction.atomic
def invite(project: Project, user: User, role: Role, secret: str = "") -> str:
    """Make an invitation, and return its secret."""
    secret = secret or new_secret()
    digest = digest_of(secret)
    expires = timezone.now() + INVITATION_LIFE
    project.invitations.create(role=role, digest=digest, created_by=user, expires=expires)
    log(project.pk, user, f"made an invitation for the {role.label.lower()} role")
    return secret


@transaction.atomic
def join(invitation: Invitation, user: User) -> bool:
    """Give the user the invitation's role, and use it up.

    A member who has that role already, or a higher one, keeps it and leaves the invitation unused;
    the result is then False.
    """
    project = invitation.project
    if project.memberships.filter(user=user, role__gte=invitation.role).exists():
        return False
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise InputError("This invitation has just been used.")
    project.memberships.update_or_create(user=user, defaults={"role": invitation.role})
    log(project.pk, user, f"joined as {Role(invitation.role).label.lower()}")
    return True


@transaction.atomic
def change_role(membership: Membership, user: User, role: Role | None) -> None:
    """Change a member's role or, with None, remove the member."""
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
