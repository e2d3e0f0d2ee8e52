from functools import cached_property
from pathlib import Path

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from labelpond.annotation.pipeline import PhotoFile
from labelpond.segmentation.reading import CaseFiles
from labelpond_web.datasets.labels import PhotoLabels
from labelpond_web.jobs.models import HasJob
from labelpond_web.jobs.store import ContentField, path_of
from labelpond_web.projects.models import InProject, Project


class Kind(models.TextChoices):
    PHOTOS = "photos"
    SCANS = "scans"


class Dataset(InProject):
    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    name = models.CharField(max_length=120)
    kind = models.CharField(max_length=10, choices=Kind)
    is_synthetic = models.BooleanField(default=False)
    regions = models.JSONField(default=list)  # [name, label values] pairs; empty for built-in ones
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def parent(self) -> Project:
        return self.project

    @cached_property
    def current(self) -> "Version | None":
        """None until the first import has finished."""
        return self.versions.first()

    @cached_property
    def last_import(self) -> "Import | None":
        return self.imports.select_related("job").last()


class Version(InProject):
    """What a dataset held, with its labels and split or its masks, at one time. Never changed.

    Pages and runs see a dataset only through a version, so an unfinished import shows nothing.
    """

    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    note = models.CharField(max_length=300)
    counts = models.JSONField()  # for display: pairs such as ["photos", 5000]
    labels = ContentField(blank=True)  # of photos; scans have `references`
    created = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @cached_property
    def photo_labels(self) -> PhotoLabels:
        return PhotoLabels.load(path_of(self.labels))


class Import(HasJob):
    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="imports")
    source = models.CharField(max_length=255)  # the upload's name
    test_share = models.FloatField(default=0.2)
    seed = models.PositiveIntegerField(default=0)
    notes = models.JSONField(default=list)  # how the files were read
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.source


class ImportProblem(models.Model):
    imported = models.ForeignKey(Import, models.CASCADE, related_name="problems")
    path = models.TextField()
    reason = models.TextField()

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


class Photo(InProject):
    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="photos")
    imported = models.ForeignKey(Import, models.CASCADE, related_name="photos")
    path = models.TextField()  # as uploaded: the photo's identity
    content = ContentField()  # with no suffix, so it is also the hash that vectors are cached by
    thumbnail = ContentField()
    media_type = models.CharField(max_length=40)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    def __str__(self) -> str:
        return self.path

    def get_absolute_url(self) -> str:
        return reverse("photo", args=[self.pk])

    def file(self) -> PhotoFile:
        return PhotoFile(self.path, path_of(self.content), self.content)


class Case(InProject):
    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="cases")
    imported = models.ForeignKey(Import, models.CASCADE, related_name="cases")
    name = models.TextField()
    shape = models.JSONField()
    spacing = models.JSONField(null=True)  # mm
    notes = models.JSONField(default=list)
    imported_mask = ContentField(blank=True)  # later versions may have corrected ones

    def __str__(self) -> str:
        return self.name


class Scan(InProject):
    project_lookup = "case__dataset__project"

    case = models.ForeignKey(Case, models.CASCADE, related_name="scans")
    contrast = models.CharField(max_length=100)
    content = ContentField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.case} {self.contrast}"

    def file(self) -> Path:
        return path_of(self.content)


class Reference(InProject):
    """A case as one version has it: with that version's mask, or with none."""

    project_lookup = "version__dataset__project"

    version = models.ForeignKey(Version, models.CASCADE, related_name="references")
    case = models.ForeignKey(Case, models.CASCADE, related_name="references")
    mask = ContentField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["version", "case"], name="one_reference")]

    def __str__(self) -> str:
        return str(self.case)

    def files(self) -> CaseFiles:
        scans = {scan.contrast: path_of(scan.content) for scan in self.case.scans.all()}
        return CaseFiles(self.case.name, scans, path_of(self.mask) if self.mask else None)
