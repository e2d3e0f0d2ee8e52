from typing import Any, ClassVar

from django.contrib.auth.models import User
from django.db import models
from django.db.models.functions import Now
from django.urls import reverse

from labelpond_web.projects.keys import digest_of


class Role(models.IntegerChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = 1
    REVIEWER = 2
    EDITOR = 3
    OWNER = 4


class InProject(models.Model):
    """Anything that only a project's members may see. Views fetch it with `access.reach`."""

    # The lookup that leads from this model to its project.
    project_lookup: ClassVar[str] = "project"
    # Relations that `reach` reads in the same query, and so as of the same moment.
    read_with: ClassVar[tuple[str, ...]] = ()
    # The role of the user who reached this object.
    user_role: int = 0

    class Meta:
        abstract = True

    @property
    def can_review(self) -> bool:
        return self.user_role >= Role.REVIEWER

    @property
    def can_edit(self) -> bool:
        return self.user_role >= Role.EDITOR

    @property
    def can_manage(self) -> bool:
        return self.user_role >= Role.OWNER


class Project(InProject):
    project_lookup = "pk"

    name = models.CharField(max_length=120)
    description = models.CharField(max_length=500, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])


class Membership(InProject):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class Invitation(InProject):
    """A link that lets one person join. Only its secret's digest is kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation to {self.project}"

    @classmethod
    def valid(cls, secret: str | None = None) -> models.QuerySet["Invitation"]:
        # A disabled account must not come back as a new one, through a link of its own.
        valid = cls.objects.filter(expires__gt=Now(), created_by__is_active=True)
        return valid if secret is None else valid.filter(digest=digest_of(secret))


class Identity(models.Model):
    """An identity is who a user is at an OpenID Connect provider."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)
    name = models.CharField(max_length=150)  # only for display

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_identity")]

    def __str__(self) -> str:
        return self.name


class Token(models.Model):
    """A personal key to the API. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class LoginAttempt(models.Model):
    """A recent sign-in that did not succeed."""

    account = models.CharField(max_length=64)  # a digest: people mistype passwords into the name
    address = models.CharField(max_length=64)
    time = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Attempt from {self.address}"


class Activity(InProject):
    """One line of a project's log. Lines are only added, and go only with their project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="activity")
    time = models.DateTimeField(auto_now_add=True)
    actor = models.CharField(max_length=150)  # text, so that the line outlives a renamed account
    action = models.TextField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.actor} {self.action}"

    def save(self, *args: Any, **options: Any) -> None:
        options["force_insert"] = True
        super().save(*args, **options)
