from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from labelpond_web.datasets.models import Photo
from labelpond_web.projects.models import InProject
from labelpond_web.results.models import CaseResult
from labelpond_web.reviews.models.queues import Review
from labelpond_web.runs.models import Run


class Comment(InProject):
    """About a run, or about one of its concepts, photos or cases."""

    project_lookup = "run__dataset__project"

    run = models.ForeignKey(Run, models.CASCADE, related_name="comments")
    column = models.PositiveIntegerField(null=True)  # the concept's
    photo = models.ForeignKey(Photo, models.CASCADE, null=True, related_name="+")
    result = models.ForeignKey(CaseResult, models.CASCADE, null=True, related_name="+")
    point_mm = models.JSONField(null=True)  # where in the case it is pinned
    thread = models.ForeignKey("self", models.CASCADE, null=True, related_name="replies")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    text = models.TextField(max_length=5000)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return reverse("comment", args=[self.pk])

    @property
    def pin(self) -> str:
        """Return the fragment that takes the viewer to the point."""
        return f"#at={','.join(map(str, self.point_mm))}" if self.point_mm else ""


class Notice(models.Model):
    """A new assignment, reply or ended run, until its user has seen it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="unread_notices")
    comment = models.ForeignKey(Comment, models.CASCADE, null=True, related_name="notices")
    review = models.ForeignKey(Review, models.CASCADE, null=True, related_name="notices")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="notices")
    created = models.DateTimeField(default=timezone.now)
    email_due = models.DateTimeField(null=True, default=timezone.now)  # None once it is sent

    def __str__(self) -> str:
        return str(self.comment or self.review or self.run)

    @property
    def about_run(self) -> Run:
        subject = self.comment or self.review or self
        assert subject.run
        return subject.run

    @property
    def headline(self) -> str:
        if self.run:
            return "A run has finished" if self.run.job.is_done else "A run has failed"
        return "There is a new comment" if self.comment else "A review is assigned to you"

    @property
    def url(self) -> str:
        return (self.comment or self.review or self.about_run).get_absolute_url()
