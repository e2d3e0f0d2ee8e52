from functools import cached_property

from django.db import models
from django.urls import reverse

from labelpond.segmentation.outcome import CaseOutcome
from labelpond_web.datasets.models import Reference
from labelpond_web.jobs.store import ContentField
from labelpond_web.projects.models import InProject
from labelpond_web.runs.models import Run


class CaseResult(InProject):
    project_lookup = "run__dataset__project"

    run = models.ForeignKey(Run, models.CASCADE, related_name="cases")
    reference = models.ForeignKey(Reference, models.CASCADE, related_name="results")
    mask = ContentField(blank=True)  # empty if the case failed
    probability = ContentField(blank=True)  # empty if the method gives none
    outcome_json = models.TextField()  # text, because PostgreSQL's jsonb would reorder the regions

    class Meta:
        ordering = ["reference_id"]
        constraints = [models.UniqueConstraint(fields=["run", "reference"], name="one_case_result")]

    def __str__(self) -> str:
        return self.reference.case.name

    def get_absolute_url(self) -> str:
        return reverse("case-result", args=[self.pk])

    @property
    def parent(self) -> Run:
        return self.run

    @cached_property
    def outcome(self) -> CaseOutcome:
        return CaseOutcome.model_validate_json(self.outcome_json)

    @property
    def headline(self) -> dict[str, float | None]:
        """The metrics of the main region."""
        return next(iter(self.outcome.metrics.values()), {})
