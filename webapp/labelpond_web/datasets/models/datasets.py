from collections.abc import Mapping
from functools import cached_property
from secrets import token_hex
from typing import Self

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from labelpond.segmentation.schema import LabelSchema
from labelpond_web.datasets.models.changes import ChangeSet
from labelpond_web.datasets.truth import CaseTruth, PhotoLabels, PhotoTruth
from labelpond_web.projects.binning import Binnable, OutsideBin
from labelpond_web.projects.models import InProject, Project


class Kind(models.TextChoices):
    PHOTOS = "photos"
    SCANS = "scans"


class Datasets(models.QuerySet["Dataset"]):
    def imported(self) -> Self:
        """Leave out the datasets whose first import is still under way."""
        return self.filter(models.Exists(Version.objects.filter(dataset=models.OuterRef("pk"))))


DatasetManager = OutsideBin.from_queryset(Datasets)


class Dataset(Binnable):
    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    name = models.CharField(max_length=120)
    kind = models.CharField(max_length=10, choices=Kind)
    is_synthetic = models.BooleanField(default=False)
    has_sidecars = models.BooleanField(default=False)  # its photos came with XMP files or keywords
    last_code = models.PositiveIntegerField(default=0)  # the highest that a patient has ever had
    secret = models.CharField(max_length=64, default=token_hex)  # keys its cases' `patient_key`
    created = models.DateTimeField(auto_now_add=True)

    objects = DatasetManager()
    with_binned = models.Manager()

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
        """Return the latest version, or None until the first import has finished."""
        return self.versions.first()

    def draft(self) -> models.QuerySet[ChangeSet]:
        """Give the changes that are in no version yet."""
        return self.changes.filter(pk__gt=self.current.change_id if self.current else 0)

    def photo_truth(self) -> PhotoTruth:
        """Give the latest truth, with the draft."""
        latest = self.changes.only("key", "dataset").last()
        return latest.photo_truth() if latest else PhotoTruth()

    @property
    def photo_labels(self) -> PhotoLabels:
        return self.photo_truth().photo_labels

    @property
    def counts(self) -> list[tuple[str, int]]:
        """Return the counts of the latest version, or of the draft that follows it."""
        if self.draft().exists():
            return shown_counts(self.photo_truth().counts())
        return self.current.counts if self.current else []


class Version(InProject):
    """What a dataset held, with its labels and split or its masks, at one time. Never changed.

    Runs see a dataset only through a version. Pages may also show the draft that follows it.
    """

    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    note = models.CharField(max_length=300)
    counts = models.JSONField()  # for display: pairs such as ["photos", 5000]
    change = models.OneToOneField(ChangeSet, models.CASCADE)  # the last one that it holds
    label_schema = models.JSONField(default=dict)  # of scans: what their masks' values mean
    created = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @cached_property
    def schema(self) -> LabelSchema:
        return LabelSchema.model_validate(self.label_schema)

    @cached_property
    def photo_labels(self) -> PhotoLabels:
        return self.change.photo_truth().photo_labels

    def case_truth(self) -> CaseTruth:
        return CaseTruth(dict(self.references.values_list("case_id", "mask")), self.schema)


def shown_counts(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    return [(what, count) for what, count in counts.items() if count]
