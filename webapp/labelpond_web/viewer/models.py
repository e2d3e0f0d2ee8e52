from django.contrib.auth.models import User
from django.db import models

from labelpond_web.datasets.models import Reference
from labelpond_web.jobs.models import HasJob
from labelpond_web.jobs.store import ContentField
from labelpond_web.projects.models import InProject
from labelpond_web.results.models import CaseResult


class MaskEdit(InProject):
    """A mended mask. Each save is a new one, so nobody's work is overwritten."""

    project_lookup = "reference__version__dataset__project"

    reference = models.ForeignKey(Reference, models.CASCADE, related_name="edits")
    # The run's mask that was mended, or None if it was the reference.
    result = models.ForeignKey(CaseResult, models.CASCADE, null=True, related_name="edits")
    mask = ContentField()
    as_reference = ContentField()  # the same outline, divided into the reference's labels
    created = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Edit {self.pk} by {self.created_by}"


class BoxSegmentation(HasJob):
    """What SFLA-EM finds in a box that a user drew. Kept until their next box."""

    project_lookup = "reference__version__dataset__project"

    reference = models.ForeignKey(Reference, models.CASCADE, related_name="boxes")
    corners_mm = models.JSONField()
    mask = ContentField(blank=True)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Box in {self.reference}"
