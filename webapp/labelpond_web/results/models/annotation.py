from django.db import models

from labelpond_web.datasets.models import Dataset
from labelpond_web.jobs.models import HasJob
from labelpond_web.jobs.store import ContentField
from labelpond_web.projects.models import InProject
from labelpond_web.runs.models import Run


class AnnotationResult(InProject):
    project_lookup = "run__dataset__project"

    run = models.OneToOneField(Run, models.CASCADE, related_name="annotation")
    prediction = ContentField()
    photos = ContentField()  # ids: "tagged" for the prediction's rows, "training" for galleries'
    tuned = models.JSONField(default=dict)
    details = models.JSONField(default=dict)
    concepts = models.JSONField(default=dict)  # name -> metrics; empty without test photos
    unseen = models.JSONField(default=list)  # test concepts that no training photo has
    problems = models.JSONField(default=list)  # [path, reason] of photos left out
    notes = models.JSONField(default=list)  # what a reader of the figures should know

    def __str__(self) -> str:
        return f"Result of {self.run}"


class Export(HasJob):
    """One of a run's downloads, written when it is first asked for."""

    project_lookup = "run__dataset__project"

    run = models.ForeignKey(Run, models.CASCADE, related_name="exports")
    kind = models.CharField(max_length=20)
    content = ContentField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "kind"], name="one_export")]

    def __str__(self) -> str:
        return f"{self.kind} of {self.run}"


class VectorFile(HasJob):
    """Vectors that a user made elsewhere. The `own` descriptor reads a dataset's newest."""

    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="vector_files")
    source = models.CharField(max_length=255)  # the upload's name
    content = ContentField(blank=True)
    photos = models.PositiveIntegerField(default=0)
    width = models.PositiveIntegerField(default=0)
    problems = models.JSONField(default=list)  # [name, reason] of the first few rows left out

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.source
