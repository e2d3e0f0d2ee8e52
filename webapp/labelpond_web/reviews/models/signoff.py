from django.contrib.auth.models import User
from django.db import models

from labelpond_web.projects.models import InProject
from labelpond_web.runs.models import Run


class SignOff(InProject):
    """It stands for as long as the run's content has this hash."""

    project_lookup = "run__dataset__project"

    run = models.ForeignKey(Run, models.CASCADE, related_name="sign_offs")
    signer = models.ForeignKey(User, models.PROTECT, related_name="+")
    content_hash = models.CharField(max_length=64)
    signed = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.run}, signed off by {self.signer}"
