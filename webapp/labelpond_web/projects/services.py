"""Changes to projects."""

from django.contrib.auth.models import User
from django.db import transaction

from labelpond_web.projects.models import Project, Role


@transaction.atomic
def create_project(owner: User, name: str, description: str = "") -> Project:
    project = Project.objects.create(name=name, description=description)
    project.memberships.create(user=owner, role=Role.OWNER)
    return project
