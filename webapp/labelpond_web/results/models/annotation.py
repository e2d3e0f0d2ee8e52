from django.db import models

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

    def __str__(self) -> str:
        return f"Result of {self.run}"
