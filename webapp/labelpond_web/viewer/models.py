from functools import cached_property

from django.contrib.auth.models import User
from django.db import models

from labelpond.segmentation.schema import LabelSchema
from labelpond_web.datasets.models import Case, Reference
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
    label_schema = models.JSONField(default=dict)  # what its values mean
    created = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Edit {self.pk} by {self.created_by}"

    @cached_property
    def schema(self) -> LabelSchema:
        return LabelSchema.model_validate(self.label_schema)


class CaseAppearance(HasJob):
    """The engine's `Appearance` of a case on one scan's grid. Only the latest few are kept."""

    project_lookup = "case__dataset__project"

    case = models.ForeignKey(Case, models.CASCADE, related_name="appearances")
    contrast = models.CharField(max_length=100)
    file = ContentField(blank=True)  # empty until the job is done

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "contrast"], name="one_appearance")]

    def __str__(self) -> str:
        return f"{self.case} {self.contrast}"
