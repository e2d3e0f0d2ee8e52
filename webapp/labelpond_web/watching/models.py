from django.contrib.auth.models import User
from django.db import models

from labelpond_web.datasets.models import Dataset, Import
from labelpond_web.jobs.models import Job
from labelpond_web.projects.models import InProject
from labelpond_web.runs.models import Run


class Watch(InProject):
    """A watch feeds a dataset from a server folder, one batch of new files at a time."""

    project_lookup = "dataset__project"

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="watch")
    folder = models.TextField()
    source = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")  # of the model
    reviewers = models.ManyToManyField(User, related_name="+")
    review_size = models.PositiveSmallIntegerField(default=20)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    # Hashes of the folder's names, sizes and times.
    listing = models.CharField(max_length=64, blank=True)
    listing_since = models.DateTimeField(null=True)
    imported_listing = models.CharField(max_length=64, blank=True)
    checked = models.DateTimeField(null=True)
    check_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # The batch that is under way: first its import, and then its run.
    imported = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.folder
