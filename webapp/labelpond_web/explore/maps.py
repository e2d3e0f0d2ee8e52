"""A dataset's map: making it from a search index, and finding the photos in a part of it."""

from dataclasses import dataclass

import numpy as np
from django.db import transaction
from PIL import Image, ImageDraw

from labelpond.annotation.cluster_names import suggest_names
from labelpond.annotation.layout import SIDE, lay_out
from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.services import delete
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.explore import indexes
from labelpond_web.explore.alignment import places_in, values_at
from labelpond_web.explore.filters import PhotoFilters
from labelpond_web.explore.models import PhotoMap
from labelpond_web.explore.readiness import NotReady
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase, Publish, Work, step

DESCRIPTORS = ("siglip", "dinov2", "cedd")  # SigLIP leads, since it can name the clusters
CONCEPTS_AS_NAMES = 40


@dataclass(frozen=True)
class MapPoints:
    photo_ids: np.ndarray
    positions: np.ndarray  # uint16, photos by (x, y), below `SIDE`
    clusters: np.ndarray  # uint8

    @classmethod
    def load(cls, key: str) -> "MapPoints":
        return cls(**load_arrays(path_of(key))[0])


def ready_map(dataset: Dataset) -> PhotoMap:
    """Give the map of the dataset's index. It is queued if there is none yet."""
    index = indexes.ready_index(dataset, DESCRIPTORS)
    of_index = PhotoMap.objects.filter(dataset=dataset, source=index.content)
    if (found := of_index.first()) is None:
        with transaction.atomic():
            Dataset.objects.select_for_update().get(pk=dataset.pk)
            found = of_index.first() or _start_map(dataset, index.descriptor, index.content)
    if not found.content:
        raise NotReady(found.job, "Drawing the map")
    return found


def _start_map(dataset: Dataset, descriptor: str, source: str) -> PhotoMap:
    for outdated in PhotoMap.objects.filter(dataset=dataset):
        delete(outdated)
    job = lifecycle.start(dataset.project, Queue.RUNS, Phase("explore.map", [{}]))
    return PhotoMap.objects.create(dataset=dataset, descriptor=descriptor, source=source, job=job)


@step("explore.map", "Drawing the map")
def draw(work: Work) -> Publish:
    wanted = PhotoMap.objects.get(job=work.task.job_id)
    indexed = indexes.Indexed.load(wanted.source)
    layout = lay_out(indexed.search.vectors, work.progress)
    names = [f"Cluster {number + 1}" for number in range(len(layout.means))]
    if wanted.descriptor == "siglip":
        concepts = commonest_concepts(wanted.dataset.photo_labels)[:CONCEPTS_AS_NAMES]
        names = suggest_names(layout.means, concepts)
    clusters = [
        [name, *np.median(layout.positions[layout.clusters == number], axis=0).tolist()]
        for number, name in enumerate(names)
    ]
    points = MapPoints(indexed.photo_ids, layout.positions, layout.clusters)
    save_arrays(work.scratch / "map", vars(points))
    key = work.store(work.scratch / "map", ".safetensors")
    return lambda: PhotoMap.objects.filter(pk=wanted.pk).update(content=key, clusters=clusters)


def commonest_concepts(known: PhotoLabels) -> list[str]:
    ranked = sorted(known.concept_counts, key=lambda counts: -counts[1] - counts[2])
    return [name for name, train, test in ranked if train + test]


def within(dataset: Dataset, photo_ids: np.ndarray, filters: PhotoFilters) -> np.ndarray:
    """Say for each of these photos whether it is in the filters' lasso and cluster."""
    drawn = PhotoMap.objects.filter(dataset=dataset).exclude(content="").first()
    parts = [each.split("_") for each in (filters.area, filters.cluster) if each]
    if drawn is None or any(int(map_id) != drawn.pk for map_id, *_ in parts):
        raise InputError("The map has been redrawn since this part of it was chosen.")
    points = MapPoints.load(drawn.content)
    is_within = np.ones(len(points.photo_ids), bool)
    if filters.cluster:
        is_within &= points.clusters == int(filters.cluster.split("_")[1])
    if filters.area:
        corners = [int(value) for each in filters.area.split("_")[1:] for value in each.split(".")]
        # Filling a picture costs the same for any number of photos or corners.
        picture = Image.new("L", (SIDE, SIDE))
        ImageDraw.Draw(picture).polygon(corners, fill=1)
        is_within &= np.asarray(picture)[points.positions[:, 1], points.positions[:, 0]] > 0
    return values_at(is_within, places_in(points.photo_ids, photo_ids), False)
