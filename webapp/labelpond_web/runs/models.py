from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from labelpond.errors import InputError
from labelpond.segmentation.schema import LabelSchema
from labelpond.segmentation.scoring import Scoring
from labelpond.segmentation.surfaces import SURFACE_TOLERANCE_MM
from labelpond_web.datasets.models import Dataset, Version
from labelpond_web.jobs.models import HasJob
from labelpond_web.jobs.status import seconds_by_stage
from labelpond_web.jobs.store import ContentField
from labelpond_web.projects.binning import Binnable, OutsideBin
from labelpond_web.runs.engines import ENGINES, Engine


class Origin(models.TextChoices):
    LAUNCHED = "launched"
    APPLIED = "applied"  # the source run's model, on this dataset
    RESCORED = "rescored"  # the source run's predictions, against this version
    IMPORTED = "imported"  # predictions made elsewhere, with no preset or parameters
    UPLOADED = "uploaded"  # a network that was trained elsewhere, on this dataset


class Run(HasJob, Binnable):
    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")
    version = models.ForeignKey(Version, models.CASCADE, related_name="runs")
    name = models.CharField(max_length=120)
    note = models.CharField(max_length=2000, blank=True)
    is_starred = models.BooleanField(default=False)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.LAUNCHED)
    source = models.ForeignKey("self", models.SET_NULL, null=True, related_name="derived")
    preset = models.CharField(max_length=60)
    parameters = models.JSONField()  # complete, so the run does not depend on the preset
    settings = models.JSONField()  # the same as [key, text] pairs, for display
    changes = models.JSONField()  # those of `settings` that differ from the preset
    seed = models.PositiveIntegerField()
    libraries = models.JSONField(default=dict)  # name -> version, on the worker
    metrics = models.JSONField(default=dict)  # the engine's metric keys -> values, once done
    validation = models.JSONField(default=dict)  # the same, out of sample on the training data
    mask_schema = models.JSONField(default=dict)  # of scans: what its masks' values mean
    regions = models.JSONField(default=list)  # the names of those it scored, the headline first
    model = ContentField(blank=True)  # the one that this run fitted
    # A derived run takes these over when its source is deleted for good.
    inherited_model = ContentField(blank=True, default="")
    inherited_version = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    objects = OutsideBin["Run"]()
    with_binned = models.Manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def parent(self) -> Dataset:
        return self.dataset

    @property
    def is_outdated(self) -> bool:
        """Tell whether the ground truth has changed since its version, if only in the draft."""
        return self.dataset.changes.filter(pk__gt=self.version.change_id).exists()

    @property
    def engine(self) -> Engine:
        return ENGINES[self.dataset.kind]

    @property
    def is_derived(self) -> bool:
        return self.origin in (Origin.APPLIED, Origin.RESCORED)

    @property
    def is_deleted(self) -> bool:
        return bool(self.in_bin_until or self.dataset.in_bin_until)

    @property
    def predicting_model(self) -> str:
        """Return the key of the model that made its predictions, or an empty one."""
        return self.model or (self.source.predicting_model if self.source else self.inherited_model)

    @property
    def training_version(self) -> Version | None:
        """Return the version that `predicting_model` learned from, for as long as that exists."""
        if self.model:
            return None if self.origin == Origin.UPLOADED else self.version
        return self.source.training_version if self.source else self.inherited_version

    @property
    def can_be_rescored(self) -> bool:
        """Tell whether a later version has test photos or reference masks."""
        latest = self.dataset.current
        if latest is None or latest == self.version:
            return False
        return not {"test", "with a mask"}.isdisjoint(dict(latest.counts))

    def required_source(self) -> "Run":
        """Return the source of a derived run that is still being computed."""
        if self.source is None:
            raise InputError("The run that this one derives from has been deleted.")
        return self.source

    def method(self) -> Any:
        """Return the annotator or segmentation method, with this run's parameters."""
        return self.engine.presets.parse(self.parameters)

    @cached_property
    def scoring(self) -> Scoring:
        """Return how a segmentation run's masks are scored."""
        return Scoring(
            masks=LabelSchema.model_validate(self.mask_schema),
            references=self.version.schema,
            tolerance_mm=self.parameters.get("surface_tolerance_mm", SURFACE_TOLERANCE_MM),
        )

    def timings(self) -> dict[str, float]:
        return seconds_by_stage(self.job)


def main_region(run: Run) -> str:
    """Return the region that a scan run's own metrics are for. A photo run has none."""
    return run.regions[0] if run.regions else ""
