"""The photos and scans themselves. Versions say which of them a dataset holds."""

from pathlib import Path

from django.db import models
from django.urls import reverse

from labelpond.annotation.pipeline import PhotoFile
from labelpond.errors import InputError
from labelpond.segmentation.reading import CaseFiles
from labelpond.segmentation.reading.names import BRAIN
from labelpond_web.datasets.models.datasets import Dataset, Version
from labelpond_web.datasets.models.imports import Import
from labelpond_web.datasets.server_files import fault_of
from labelpond_web.jobs.store import ContentField, path_of
from labelpond_web.projects.models import InProject


class Stored(InProject):
    """A file in the store or, if it has a location, one that stays in its server folder."""

    content = models.CharField(max_length=80)  # the key that it has, or would have, in the store
    stored = ContentField(blank=True, default="")  # the same if it is there
    location = models.TextField(blank=True, default="")
    stamp = models.CharField(max_length=50, blank=True, default="")  # its size and time there

    class Meta:
        abstract = True

    def fault(self) -> str | None:
        return fault_of(self.location, self.stamp) if self.location else None

    def _checked_path(self) -> Path:
        if fault := self.fault():
            raise InputError(f"{self} {fault}. Put it back, or index the folder again.")
        return Path(self.location) if self.location else path_of(self.content)


class Photo(Stored):
    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="photos")
    imported = models.ForeignKey(Import, models.CASCADE, related_name="photos")
    path = models.TextField()  # as uploaded: the photo's identity
    thumbnail = ContentField()
    media_type = models.CharField(max_length=40)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    fingerprint = models.BinaryField(default=b"")  # near duplicates have similar ones
    metadata = models.JSONField(default=dict)  # texts: its date and camera, and its table's columns

    def __str__(self) -> str:
        return self.path

    def get_absolute_url(self) -> str:
        return reverse("photo", args=[self.pk])

    def file(self) -> PhotoFile:
        # A photo's key has no suffix, so it is also the hash that its vectors are cached by.
        return PhotoFile(self.path, self._checked_path(), self.content)


class Case(InProject):
    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="cases")
    imported = models.ForeignKey(Import, models.CASCADE, related_name="cases")
    name = models.TextField()
    shape = models.JSONField()
    spacing = models.JSONField(null=True)  # mm
    notes = models.JSONField(default=list)
    label_values = models.JSONField(default=list)  # those in its imported mask
    imported_mask = ContentField(blank=True)  # later versions may have corrected ones
    # Keyed hashes of its DICOM identifiers, by which a later import recognises it.
    patient_key = models.CharField(max_length=64, blank=True, default="")
    study_key = models.CharField(max_length=64, blank=True, default="")

    def __str__(self) -> str:
        return self.name

    def files(self, mask: Path | None = None) -> CaseFiles:
        scans = {scan.contrast: scan.file() for scan in self.scans.all()}
        brain = scans.pop(BRAIN, None)
        return CaseFiles(self.name, scans, mask, brain=brain)


class Scan(Stored):
    project_lookup = "case__dataset__project"

    case = models.ForeignKey(Case, models.CASCADE, related_name="scans")
    contrast = models.CharField(max_length=100)  # or `BRAIN`, for the user's own brain mask

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.case} {self.contrast}"

    def file(self) -> Path:
        return self._checked_path()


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
        return self.case.files(path_of(self.mask) if self.mask else None)
