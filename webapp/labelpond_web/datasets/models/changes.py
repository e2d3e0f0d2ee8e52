"""Change sets, and the ground truth that replaying them gives."""

from collections import OrderedDict
from threading import Lock
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from labelpond.segmentation.schema import LabelSchema
from labelpond_web.datasets.truth import CaseTruth, PhotoTruth
from labelpond_web.datasets.truth.files import load_truth, truth_from_bytes
from labelpond_web.jobs.store import ContentField, path_of
from labelpond_web.projects.models import InProject

REMEMBERED_ENTRIES = 20_000_000  # of truths in one process, at about 20 bytes each
MOST_REMEMBERED = 32


class ChangeKind(models.TextChoices):
    IMPORT = "import"
    REVIEW = "review"
    CONCEPTS = "concepts"
    ANSWERS = "answers"
    REMOVAL = "removal"
    MASKS = "masks"
    UNDO = "undo"
    RESTORE = "restore"


class ChangeSet(InProject):
    """One change to a dataset's ground truth. Only `datasets.changes` makes them."""

    project_lookup = "dataset__project"

    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="changes")
    key = models.UUIDField(default=uuid4)  # unlike an id, never given again after a rollback
    kind = models.CharField(max_length=10, choices=ChangeKind)
    note = models.CharField(max_length=300)
    # The change that an undo takes back, or the one to which a restore returns.
    target = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    # Of photos. A small patch is kept in the row, with the slots that it touches.
    patch_bytes = models.BinaryField(default=b"")
    slots = models.BinaryField(default=b"")
    patch_file = ContentField(blank=True)
    snapshot = ContentField(blank=True)  # now and then, the whole truth after this change
    backlog = models.PositiveBigIntegerField(default=0)  # the cost of replaying from the last one
    digest = models.CharField(max_length=80, blank=True)  # stands for that truth in sign-offs

    # Of scans, whose whole truth is in each version's references.
    masks = models.JSONField(default=list)  # pairs of a case's id and its mask
    label_schema = models.JSONField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.note

    def get_absolute_url(self) -> str:
        return reverse("change-set", args=[self.pk])

    @property
    def parent(self) -> InProject:
        return self.dataset

    def previous(self) -> "ChangeSet | None":
        return ChangeSet.objects.filter(dataset=self.dataset_id, pk__lt=self.pk).last()

    def photo_patch(self) -> PhotoTruth:
        return _patch(self.patch_file, self.patch_bytes)

    def case_patch(self) -> CaseTruth:
        schema = None if self.label_schema is None else LabelSchema(**self.label_schema)
        return CaseTruth(dict(self.masks), schema)

    def photo_truth(self) -> PhotoTruth:
        """Give the truth after this change: a remembered one, or a snapshot with later patches."""
        if (truth := remembered_truths.get(self.key)) is not None:
            return truth
        so_far = ChangeSet.objects.filter(dataset=self.dataset_id, pk__lte=self.pk).order_by("-pk")
        start = so_far.filter(
            ~models.Q(snapshot="") | models.Q(key__in=remembered_truths.keys())
        ).first()
        truth = remembered_truths.get(start.key) if start else None
        if truth is None and (start := so_far.exclude(snapshot="").first()):
            truth = load_truth(path_of(start.snapshot))
        later = so_far.filter(pk__gt=start.pk if start else 0).order_by("pk")
        patches = [_patch(*stored) for stored in later.values_list("patch_file", "patch_bytes")]
        truth = (truth or PhotoTruth()).updated(PhotoTruth.joined(patches))
        remembered_truths.put(self.key, truth)
        return truth


def _patch(file: str, content: bytes | memoryview) -> PhotoTruth:
    return load_truth(path_of(file)) if file else truth_from_bytes(bytes(content))


class TruthCache:
    """It holds the truths that were used last, by their change sets' keys."""

    def __init__(self) -> None:
        self._truths: OrderedDict[UUID, PhotoTruth] = OrderedDict()
        self._lock = Lock()

    def keys(self) -> list[UUID]:
        with self._lock:
            return list(self._truths)

    def get(self, key: UUID) -> PhotoTruth | None:
        with self._lock:
            if key in self._truths:
                self._truths.move_to_end(key)
            return self._truths.get(key)

    def put(self, key: UUID, truth: PhotoTruth) -> None:
        with self._lock:
            self._truths[key] = truth
            while len(self._truths) > 2 and self._is_full():
                self._truths.popitem(last=False)

    def _is_full(self) -> bool:
        entries = sum(truth.size for truth in self._truths.values())
        return len(self._truths) > MOST_REMEMBERED or entries > REMEMBERED_ENTRIES


remembered_truths = TruthCache()
