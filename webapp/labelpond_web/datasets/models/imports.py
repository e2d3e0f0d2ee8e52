from functools import cached_property
from typing import Self
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.models.changes import ChangeSet
from labelpond_web.datasets.models.datasets import Dataset
from labelpond_web.datasets.staging import Staging
from labelpond_web.datasets.summaries import SUMMARY, PhotoSummary, ScanSummary
from labelpond_web.jobs.models import HasJob
from labelpond_web.jobs.store import ContentField
from labelpond_web.projects.models import InProject, Project
from labelpond_web.ui.tags import counted


class Stage(models.TextChoices):
    READING = "reading"  # and then waiting in the preview
    IMPORTING = "importing"
    DONE = "done"


class Imports(models.QuerySet["Import"]):
    def pending(self) -> Self:
        return self.exclude(stage=Stage.DONE).select_related("job")


class Import(HasJob):
    """It gets a new job each time that it is read again, and one when it is confirmed."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    # A new dataset exists only from confirmation, and is listed only once it has a version.
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="imports")
    key = models.UUIDField(default=uuid4)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.READING, db_index=True)
    choices_json = models.JSONField(default=dict)
    source = models.CharField(max_length=255, blank=True)  # once it is known to name no patient
    folder = models.TextField(blank=True)  # on the server, on the same condition
    checksum = models.CharField(max_length=64, blank=True)  # SHA-256, of an upload of one file
    notes = models.JSONField(default=list)  # how the files were read
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # What its files said, which is the base when the same folder or upload is imported again.
    labels = ContentField(blank=True)
    masks = models.JSONField(default=list)  # pairs of a case's id and its mask
    change = models.ForeignKey(ChangeSet, models.SET_NULL, null=True, related_name="imports")

    objects = Imports.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.source or "New files"

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @property
    def parent(self) -> Dataset | Project:
        return self.dataset if self.dataset and self.dataset.current else self.project

    @property
    def target(self) -> Dataset:
        """Return the dataset of a confirmed import."""
        assert self.dataset is not None
        return self.dataset

    @property
    def staging(self) -> Staging:
        return Staging(self.key)

    @property
    def choices(self) -> Choices:
        return Choices.model_validate(self.choices_json)

    @property
    def server_folder(self) -> str:
        """Return the folder that it indexes, while it is under way."""
        return str(self.staging.read("source")["folder"])

    @property
    def summary(self) -> PhotoSummary | ScanSummary | None:
        """Return how the files were last read, or None once the import is done."""
        saved = self.staging.plan.read("reading")
        return saved and SUMMARY.validate_python(saved)

    @property
    def photo_summary(self) -> PhotoSummary:
        summary = self.summary
        assert isinstance(summary, PhotoSummary)
        return summary

    @property
    def scan_summary(self) -> ScanSummary:
        summary = self.summary
        assert isinstance(summary, ScanSummary)
        return summary

    @property
    def has_dicom(self) -> bool:
        return (summary := self.summary) is not None and summary.has_dicom

    @property
    def uses_codes(self) -> bool:
        wanted = self.has_dicom if self.choices.codes is None else self.choices.codes
        return wanted and isinstance(self.summary, ScanSummary)

    @property
    def is_in_preview(self) -> bool:
        return self.stage == Stage.READING and self.job.is_done and bool(self.summary)

    def failure_for(self, user: User) -> str:
        """Return the job's error.

        Only the sender gets a refusal's reason, which may quote a name.
        """
        summary, reason = self.staging.read("refusal", (None, None))
        if summary != self.job.error:
            return self.job.error
        return reason if user == self.created_by else f"{summary} Only their sender is shown why."


class Finding(models.TextChoices):
    SKIPPED = "skipped"
    READING = "reading", "Not matched or not used"
    DUPLICATE = "duplicate"
    CHANGED = "changed"


class ImportProblem(models.Model):
    imported = models.ForeignKey(Import, models.CASCADE, related_name="problems")
    finding = models.CharField(max_length=10, choices=Finding, default=Finding.SKIPPED)
    path = models.TextField()
    reason = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["-imported", "-finding", "id"], name="report_order")]

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


class Upload(InProject):
    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="uploads")
    key = models.UUIDField(default=uuid4)
    fingerprint = models.CharField(max_length=64)  # of its files' names, sizes and times
    size = models.PositiveBigIntegerField()
    file_count = models.PositiveIntegerField()
    choices_json = models.JSONField(default=dict)
    imported = models.OneToOneField(Import, models.CASCADE, null=True, related_name="upload")
    created = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Upload of {counted(self.file_count, 'files')}"

    @cached_property
    def staging(self) -> Staging:
        return Staging(self.key)

    @property
    def received(self) -> int:
        stream = self.staging.stream
        return self.size if self.imported_id else stream.stat().st_size if stream.exists() else 0
