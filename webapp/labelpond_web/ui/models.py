from django.db import models


class Submission(models.Model):
    """The form that a browser sent last, and its answer. See `repeats`."""

    digest = models.CharField(max_length=64, unique=True)
    browser = models.CharField(max_length=64, db_index=True)
    time = models.DateTimeField(auto_now_add=True, db_index=True)
    location = models.TextField(blank=True)  # empty while the view is at work
    cookies = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Submission at {self.time}"
