"""What a project's page shows of each dataset: a few pictures, and its best result."""

from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

import numpy as np
from django.urls import reverse

from labelpond_web.datasets.models import ChangeSet, Dataset, Kind

COVERS = 4
RECENT_RUNS = 200
HEADLINES = {Kind.PHOTOS: ("map", "mAP"), Kind.SCANS: ("dice", "Dice")}


@dataclass(frozen=True)
class BestResult:
    run: str
    value: float
    version: int


@dataclass(frozen=True)
class DatasetCard:
    dataset: Dataset
    covers: list[str]  # URLs
    metric: str
    best: BestResult | None


def card_of(dataset: Dataset) -> DatasetCard:
    key, title = HEADLINES[Kind(dataset.kind)]
    return DatasetCard(dataset, _covers(dataset), title, _best_result(dataset, key))


def _best_result(dataset: Dataset, key: str) -> BestResult | None:
    """Only runs on one version, and of one region, can be compared. The latest such are taken."""
    runs = dataset.runs.filter(metrics__has_key=key).order_by("-version__number", "-pk")
    scored = [
        (BestResult(name, metrics[key], version), (version, regions[:1]))
        for name, metrics, version, regions in runs.values_list(
            "name", "metrics", "version__number", "regions"
        )[:RECENT_RUNS]
        if metrics[key] is not None
    ]
    comparable = [result for result, scored_on in scored if scored_on == scored[0][1]]
    return max(comparable, key=lambda result: result.value, default=None)


def _covers(dataset: Dataset) -> list[str]:
    """Return the URLs of a few pictures. Scans have them once a run has drawn them."""
    if dataset.kind == Kind.PHOTOS:
        change = ChangeSet.objects.only("key").get(version=dataset.current)
        return [reverse("thumbnail", args=[pk]) for pk in _cover_photos(change.pk, change.key)]
    drawn = dataset.runs.filter(cases__picture__gt="").values_list("cases", flat=True)
    return [reverse("case-picture", args=[pk]) for pk in drawn[:COVERS]]


@lru_cache(maxsize=1024)
def _cover_photos(change_id: int, key: UUID) -> list[int]:
    """They are spread over the dataset, since its first photos tend to look alike."""
    ids = ChangeSet.objects.get(pk=change_id).photo_truth().photos.values
    ids = ids[ids > 0]
    return ids[np.linspace(0, len(ids), min(COVERS, len(ids)), endpoint=False, dtype=int)].tolist()
