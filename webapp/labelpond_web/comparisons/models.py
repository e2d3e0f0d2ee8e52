from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from labelpond.comparison.grid import Combination, expand
from labelpond_web.datasets.models import Case, Dataset
from labelpond_web.jobs.models import HasJob
from labelpond_web.jobs.store import ContentField
from labelpond_web.projects.binning import Binnable, OutsideBin
from labelpond_web.runs.engines import ENGINES
from labelpond_web.runs.models import Run


class Resampling(HasJob):
    """A large annotation run's metrics on bootstrap resamples, for any comparison that it is in."""

    project_lookup = "run__dataset__project"

    run = models.OneToOneField(Run, models.CASCADE, related_name="resampling")
    values = ContentField(blank=True)  # empty until the job is done

    def __str__(self) -> str:
        return f"Resampling of {self.run}"


class Sweep(HasJob, Binnable):
    """Its job does the work that its runs share, and then launches them."""

    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="sweeps")
    name = models.CharField(max_length=120)
    presets = models.JSONField()
    values = models.JSONField()  # [key, [text, ...]] pairs
    seed = models.PositiveIntegerField()
    left_out = models.JSONField(default=list)  # [combination, reason] of those that are not valid
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    objects = OutsideBin["Sweep"]()
    with_binned = models.Manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("sweep", args=[self.pk])

    @property
    def parent(self) -> Dataset:
        return self.dataset

    @property
    def axes(self) -> dict[str, list[str]]:
        """Return the values of each setting that varies."""
        every = {"preset": self.presets, **dict(self.values)}
        return {key: texts for key, texts in every.items() if len(texts) > 1}

    def combinations(self) -> list[Combination]:
        return expand(ENGINES[self.dataset.kind].presets, self.presets, dict(self.values))[0]


class Trial(models.Model):
    sweep = models.ForeignKey(Sweep, models.CASCADE, related_name="trials")
    run = models.OneToOneField(Run, models.CASCADE, related_name="trial")
    choices = models.JSONField()  # key -> text, for "preset" and the swept settings that it has

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.run} in {self.sweep}"


class MaskImport(HasJob):
    """Masks made elsewhere. They become a run once a user has confirmed what their labels mean."""

    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="mask_imports")
    name = models.CharField(max_length=120)
    problems = models.JSONField(default=list)  # [path, reason] of files left out
    mapping = models.JSONField(default=list)  # [label in the files, label in the dataset] pairs
    run = models.OneToOneField(Run, models.CASCADE, null=True, related_name="mask_import")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("mask-import", args=[self.pk])

    @property
    def parent(self) -> Dataset:
        return self.dataset

    def overlaps(self) -> list[tuple[int, int | None, int]]:
        return [each for mask in self.masks.values_list("overlaps", flat=True) for each in mask]


class OutsideMask(models.Model):
    imported = models.ForeignKey(MaskImport, models.CASCADE, related_name="masks")
    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    content = ContentField(blank=True)  # with its own labels; empty if the file is unusable
    error = models.TextField(blank=True)
    overlaps = models.JSONField(default=list)  # [its label, the reference's or None, voxels]

    def __str__(self) -> str:
        return f"{self.case} in {self.imported}"
