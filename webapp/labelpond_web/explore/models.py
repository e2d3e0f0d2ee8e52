"""What jobs work out for these pages. All of it can be made again."""

from django.db import models

from labelpond_web.datasets.models import Dataset, Version
from labelpond_web.jobs.models import HasJob
from labelpond_web.jobs.store import ContentField
from labelpond_web.runs.models import Run


class Insight(HasJob):
    """A version's concept counts, co-occurrence and duplicates."""

    project_lookup = "version__dataset__project"

    version = models.OneToOneField(Version, models.CASCADE, related_name="insight")
    content = ContentField(blank=True)

    def __str__(self) -> str:
        return f"Insight into {self.version}"


class SearchIndex(HasJob):
    """A dataset's unit vectors in one file, which a page can scan."""

    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="search_indexes")
    descriptor = models.CharField(max_length=40)
    coverage = models.CharField(max_length=64)  # changes with the photos, but not with their labels
    content = ContentField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "descriptor"], name="one_index")]

    def __str__(self) -> str:
        return f"{self.descriptor} index of {self.dataset}"


class MetadataIndex(HasJob):
    """The names and metadata of a large dataset's photos in one file, which a page can filter."""

    project_lookup = "dataset__project"

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="metadata_index")
    last_import = models.UUIDField()  # the key of the latest import that it covers
    content = ContentField(blank=True)

    def __str__(self) -> str:
        return f"Metadata of {self.dataset}"


class PhotoMap(HasJob):
    """A dataset's photos, laid out on a plane."""

    project_lookup = "dataset__project"

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="photo_map")
    descriptor = models.CharField(max_length=40)
    source = ContentField()  # the search index that it is drawn from
    content = ContentField(blank=True)
    clusters = models.JSONField(default=list)  # each one's name, x and y

    def __str__(self) -> str:
        return f"Map of {self.dataset}"


class TextQuery(HasJob):
    project_lookup = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="text_queries")
    text = models.CharField(max_length=200)
    vector = models.BinaryField(blank=True)  # float32

    def __str__(self) -> str:
        return self.text


class DroppedPhoto(HasJob):
    project_lookup = "run__dataset__project"

    run = models.ForeignKey(Run, models.CASCADE, related_name="dropped_photos")
    name = models.CharField(max_length=255)
    preview = models.BinaryField(blank=True)  # JPEG; the photo itself is not kept
    prediction = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.name
