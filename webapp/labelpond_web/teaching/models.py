"""What teaching keeps beside the answers themselves, which go to the dataset's draft."""

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from labelpond_web.datasets.models import Dataset
from labelpond_web.jobs.models import HasJob
from labelpond_web.jobs.store import ContentField
from labelpond_web.projects.models import InProject


class DescriptorSet(models.TextChoices):
    """Each value is the preset whose descriptors are used."""

    PRETRAINED = "best", "pretrained networks"
    CLASSIC = "classic", "colour and texture"


class TeachingIndex(HasJob):
    """A dataset's photos as teaching sees them. Its job publishes more of them as it goes."""

    project_lookup = "dataset__project"

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="teaching_index")
    descriptor_set = models.CharField(max_length=20, choices=DescriptorSet)
    fallback_reason = models.TextField(blank=True)  # why the networks could not be used
    coverage = models.CharField(max_length=64)  # changes with the photos, but not with answers
    content = ContentField(blank=True)

    def __str__(self) -> str:
        return f"Teaching index of {self.dataset}"


class TeachingScreen(InProject):
    """The photos that one person is shown at once. Teammates are given others meanwhile."""

    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="teaching_screens")
    concept_id = models.PositiveIntegerField()
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # These are lists of photos' ids.
    chosen = models.JSONField()  # the likeliest first
    guessed = models.JSONField()  # those of `chosen` that are likelier than not, and shown ticked
    sampled = models.JSONField()
    created = models.DateTimeField(auto_now_add=True)
    answered = models.DateTimeField(null=True)

    class Meta:
        ordering = ["answered", "pk"]
        indexes = [models.Index(fields=["dataset", "concept_id"])]

    def __str__(self) -> str:
        return f"Screen {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("teaching-screen", args=[self.pk])

    @property
    def photo_ids(self) -> list[int]:
        return [*self.chosen, *self.sampled]
