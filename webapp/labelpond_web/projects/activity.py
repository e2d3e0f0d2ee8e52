"""The project's log of who did what."""

from django.contrib.auth.models import User

from labelpond_web.projects.models import Activity


def log(project_id: int, user: User | None, action: str) -> None:
    """Call it in the transaction that acts. Name no patient: the log outlives their deletion."""
    actor = user.username if user else "Labelpond"
    Activity.objects.create(project_id=project_id, actor=actor, action=action)
