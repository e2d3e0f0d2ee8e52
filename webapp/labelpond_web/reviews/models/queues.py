from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from labelpond_web.datasets.models import ChangeSet, Dataset, Photo
from labelpond_web.projects.models import InProject
from labelpond_web.results.models import CaseResult
from labelpond_web.runs.models import Run
from labelpond_web.viewer.models import MaskEdit


class Order(models.TextChoices):
    WORST = "worst", "Worst first"
    UNCERTAIN = "uncertain", "Least certain first"
    SUSPECT = "suspect", "Suspected wrong labels"
    RANDOM = "random", "A random sample"
    CHOSEN = "chosen", "Selected photos"


class Decision(models.TextChoices):
    ACCEPT = "accept"
    NEEDS_EDIT = "needs-edit", "Needs edit"
    REJECT = "reject"


class Review(InProject):
    """A queue of a run's photos or cases."""

    project_lookup = "run__dataset__project"

    run = models.ForeignKey(Run, models.CASCADE, related_name="reviews")
    name = models.CharField(max_length=120)
    order = models.CharField(max_length=10, choices=Order)
    base = models.ForeignKey(ChangeSet, models.CASCADE, related_name="+")  # the truth that it shows
    is_blind = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("review", args=[self.pk])

    @property
    def parent(self) -> Dataset:
        """Return the dataset rather than the run, whose name would unblind the review."""
        return self.run.dataset

    @property
    def verdicts(self) -> models.QuerySet["Verdict"]:
        return Verdict.objects.filter(item__review=self)


class Item(InProject):
    """A photo or a case in a queue. Ids are in the queue's order."""

    project_lookup = "review__run__dataset__project"

    review = models.ForeignKey(Review, models.CASCADE, related_name="items")
    result = models.ForeignKey(CaseResult, models.CASCADE, null=True, related_name="+")
    photo = models.ForeignKey(Photo, models.CASCADE, null=True, related_name="+")
    proposed = models.JSONField(default=list)  # the run's tags for the photo
    labelled = models.JSONField(null=True)  # its labels; None if it had none
    # The verdict that an editor chose, where the reviewers differed.
    ruling = models.ForeignKey("Verdict", models.SET_NULL, null=True, related_name="+")
    tally = models.TextField(blank=True, default="")  # what its verdicts add up to, once worked out
    applied = models.ForeignKey(ChangeSet, models.SET_NULL, null=True, related_name="+")
    is_applied = models.BooleanField(default=False)  # false again once a verdict changes

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.photo or self.result)

    @property
    def presumed(self) -> list[str]:
        """Return the tags that stand unless a reviewer says otherwise."""
        return self.proposed if self.labelled is None else self.labelled


class Verdict(InProject):
    """One reviewer's part in one item, made when it is assigned. Only they write to it."""

    project_lookup = "item__review__run__dataset__project"

    item = models.ForeignKey(Item, models.CASCADE, related_name="verdicts")
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="verdicts")
    decided = models.DateTimeField(null=True)
    tags = models.JSONField(default=list)  # all that the photo should have
    # A verdict in bulk says nothing about other concepts, except that it denies these.
    denied = models.JSONField(null=True)
    decision = models.CharField(max_length=10, choices=Decision, blank=True)  # of a case
    # The reviewer's own mended mask, if that is what they judged.
    edit = models.ForeignKey(MaskEdit, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["item_id", "pk"]
        constraints = [models.UniqueConstraint(fields=["item", "reviewer"], name="one_verdict")]

    def __str__(self) -> str:
        return f"{self.reviewer} on {self.item}"

    def get_absolute_url(self) -> str:
        return reverse("verdict", args=[self.pk])

    def in_words(self) -> str:
        if self.decision:
            return self.get_decision_display().lower() + (" their edit" if self.edit_id else "")
        return ", ".join(self.tags) or "no tags"
