from functools import cached_property
from pathlib import Path

from django.db import models
from django.urls import reverse

from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.patients import patient_name, patient_of, visit_order
from labelpond.segmentation.pipeline import SegmentedCase
from labelpond.segmentation.preparation import Preparation
from labelpond_web.datasets.models import Case, Reference
from labelpond_web.jobs.store import ContentField, path_of
from labelpond_web.projects.models import InProject
from labelpond_web.runs.models import Run


class CaseResult(InProject):
    project_lookup = "run__dataset__project"

    run = models.ForeignKey(Run, models.CASCADE, related_name="cases")
    reference = models.ForeignKey(Reference, models.CASCADE, related_name="results")
    mask = ContentField(blank=True)  # empty if the case failed
    probability = ContentField(blank=True)  # empty if the method gives none
    picture = ContentField(blank=True, default="")  # of one slice, for the contact sheet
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

    @cached_property
    def visits(self) -> list["CaseResult"]:
        """The run's results for all of this patient's visits, this one included, in order."""
        alike = self.run.cases.filter(reference__case__name__icontains=patient_name(str(self)))
        patient = patient_of(str(self))
        own = (
            each
            for each in alike.select_related("reference__case")
            if patient_of(str(each)) == patient
        )
        return sorted(own, key=lambda each: visit_order(str(each)))

    def segmented(self) -> SegmentedCase:
        files = self.reference.files()
        contrast = self.outcome.main_contrast or next(iter(files.sources))
        return SegmentedCase(files, contrast, path_of(self.mask), self.run.scoring)


class MendedOutcome(models.Model):
    """A result's outcome with a mend of its own or its previous visit's, once a page needed it."""

    result = models.ForeignKey(CaseResult, models.CASCADE, related_name="mended_outcomes")
    # These are ids of the viewer's `MaskEdit`, or 0 for the run's own mask.
    mend_id = models.PositiveBigIntegerField()
    previous_mend_id = models.PositiveBigIntegerField()
    outcome_json = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["result", "mend_id", "previous_mend_id"], name="one_mended_outcome"
            )
        ]

    def __str__(self) -> str:
        return f"Mended outcome of {self.result}"


class CasePreparation(models.Model):
    """What preparation found for a case. The first run stores it, for later ones and the viewer."""

    case = models.OneToOneField(Case, models.CASCADE, related_name="preparation")
    content = ContentField()

    def __str__(self) -> str:
        return f"Preparation of {self.case}"


def preparation_path(case: Case) -> Path | None:
    stored = CasePreparation.objects.filter(case=case).first()
    return path_of(stored.content) if stored and path_of(stored.content).exists() else None


def preparation_for(case: Case) -> Preparation:
    """Return how the case's scans are aligned and where its brain is. Before any run, nothing."""
    path = preparation_path(case)
    return Preparation.load(path) if path else Preparation()


class RunDigest(models.Model):
    """A finished run's outcomes and summaries in one piece, so that its pages read no case."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="digest")
    digest_json = models.TextField()

    def __str__(self) -> str:
        return f"Digest of {self.run}"
