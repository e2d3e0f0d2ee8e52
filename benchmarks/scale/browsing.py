"""An installation with a large labelled dataset, whose vectors, map and run are made up."""

import time
from functools import partial

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import reverse
from scipy import sparse

from benchmarks.scale import data
from benchmarks.scale.chromium import family_seconds, page_for
from benchmarks.scale.jobs import imported
from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.layout import SIDE
from labelpond.annotation.prediction import Prediction
from labelpond.arrays import save_arrays
from labelpond_web.datasets import changes
from labelpond_web.datasets.models import ChangeKind, Dataset, Photo
from labelpond_web.datasets.truth import PhotoTruth
from labelpond_web.explore.indexes import Indexed, request_index
from labelpond_web.explore.maps import MapPoints
from labelpond_web.explore.models import PhotoMap
from labelpond_web.jobs.models import Job, State
from labelpond_web.jobs.store import put_written
from labelpond_web.projects.services import create_project
from labelpond_web.results.models import AnnotationResult
from labelpond_web.runs.services import launch

CONCEPTS, TAGS_PER_PHOTO, RUN_CONCEPTS = 300, 3, 30
WIDTH, CLUSTERS, TAGGED, REPEATS = 64, 24, 10_000, 3
TAG, PAGE, MAP = "tag", "page", "map"

COPY_PHOTO = """
INSERT INTO {table} (path, metadata, {others})
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
SELECT 'shoot' || (n / 10000) || '/' || n || '.jpg',
       json_object('camera', 'Camera ' || (n % 7),
                   'date', date('2020-01-01', (n % 1500) || ' days')),
       {others}
FROM numbers, {table} WHERE id = 1
"""


def measure(count: int, in_browser: bool) -> dict[tuple[str, str], tuple[float, float]]:
    """Give each thing's first time and its least later one, by its kind and name."""
    owner = User.objects.create_superuser("owner")
    dataset = _dataset(owner, count)
    run_id, map_id = _run(dataset, owner), _index_and_map(dataset)
    Job.objects.update(state=State.DONE)
    client, browse = Client(SERVER_NAME="localhost"), reverse("browse", args=[dataset.pk])
    client.force_login(owner)
    client.get("/")
    photo_id, lasso = dataset.photo_labels.photo_ids[-1], f"{map_id}_9.9_3000.9_2000.3000"
    pages = {
        "No filter": browse,
        "Two concepts and a split": f"{browse}?concept=c0&no=c1&split=train&page=50",
        "A source": f"{browse}?source=import&concept=c0",
        "Folder, date and camera": f"{browse}?folder=shoot3&meta.date=2021..&meta.camera=Camera 2",
        "A run's score": f"{browse}?run={run_id}&tag=c0&min_score=0.5",
        "A run's mistakes": f"{browse}?run={run_id}&outcome=mistakes",
        "Likeness, within a concept": f"{browse}?like={photo_id}&concept=c0",
        "A lasso": f"{browse}?map=cluster&area={lasso}",
        "The map's points": reverse("map-points", args=[dataset.pk], query={"map": "concept"}),
        "A photo's page": reverse("explore-photo", args=[photo_id]),
        "Accuracy by group": reverse("accuracy-by-group", args=[run_id]),
    }
    times = {(PAGE, name): _timed(partial(client.get, url)) for name, url in pages.items()}
    names = iter(range(REPEATS + 1))

    def tag() -> object:
        url = reverse("selection", args=[dataset.pk], query={"folder": "shoot3"})
        form = {"action": "tag", "all": TAGGED, "name": f"new {next(names)}"}
        page = client.post(url, form, follow=True)
        assert f"Tagged {TAGGED:,} photos" in page.text
        return page

    times[TAG, f"Tagging {TAGGED:,} photos, with the page that follows"] = _timed(tag)
    if in_browser:
        wall, cpu = zip(*_map_seconds(client, f"{browse}?map=cluster", count), strict=True)
        times[MAP, "Opening the map in Chromium"] = wall[0], min(wall[1:])
        times[MAP, "The same in CPU time, of the server and the browser"] = cpu[0], min(cpu[1:])
    return times


def _timed(request) -> tuple[float, float]:
    seconds = []
    for _ in range(REPEATS + 1):
        started = time.process_time()
        response = request()
        seconds.append(time.process_time() - started)
        assert response.status_code == 200
        assert b'notice error" role' not in response.content
    return seconds[0], min(seconds[1:])


def _map_seconds(client: Client, url: str, count: int) -> list[tuple[float, float]]:
    """Time from the start of the navigation until all the points are drawn: wall, then CPU."""
    seconds = []
    with page_for(client) as page:
        drawn = f"() => document.querySelector('[data-map=\"{count}\"]') && performance.now()"
        for _ in range(REPEATS + 1):
            started = family_seconds()
            page.goto(url, wait_until="commit")
            wall = page.wait_for_function(drawn).json_value() / 1000
            seconds.append((wall, family_seconds() - started))
            page.wait_for_load_state("networkidle")
    return seconds


def _dataset(owner: User, count: int) -> Dataset:
    """Copies of one photo's row stand in for an import, which other suites time."""
    files = [file for file in data.photos(20) if file[0].endswith(".jpg")]
    archive = data.as_zip(files, settings.HOME / "photos.zip")
    dataset = imported(create_project(owner, "Photos"), owner, archive)
    columns = {field.column for field in Photo._meta.concrete_fields} - {"id", "path", "metadata"}
    with connection.cursor() as cursor:
        copies, others = count - len(files), ", ".join(columns)
        cursor.execute(COPY_PHOTO.format(table=Photo._meta.db_table, others=others, count=copies))
    rng, rows = np.random.default_rng(0), np.arange(count).repeat(TAGS_PER_PHOTO)
    concepts = (CONCEPTS * rng.random(len(rows)) ** 3).astype(int)
    tags = sparse.csr_array((np.ones(len(rows), bool), (rows, concepts)), (count, CONCEPTS))
    split = rng.choice([Split.TRAIN, Split.TEST], count, p=[0.8, 0.2]).astype(np.uint8)
    labels = Labels.from_tags([f"c{n}" for n in range(CONCEPTS)], tags, split)
    changes.commit(dataset, owner, ChangeKind.IMPORT, "", PhotoTruth.of(labels, split))
    return dataset


def _stored(arrays: dict[str, np.ndarray]) -> str:
    return put_written(partial(save_arrays, arrays=arrays), ".safetensors")


def _run(dataset: Dataset, owner: User) -> int:
    run, known = launch(dataset, owner, "frequency"), dataset.photo_labels
    scores = np.random.default_rng(0).random((len(known.photo_ids), RUN_CONCEPTS), np.float32)
    prediction = Prediction(known.labels.concepts[:RUN_CONCEPTS], scores, scores > 0.9)
    AnnotationResult.objects.create(
        run=run,
        prediction=put_written(prediction.save, ".safetensors"),
        photos=_stored({"tagged": known.photo_ids, "training": known.photo_ids[:0]}),
    )
    return run.pk


def _index_and_map(dataset: Dataset) -> int:
    ids, rng = dataset.photo_labels.photo_ids, np.random.default_rng(0)
    vectors = rng.standard_normal((len(ids), WIDTH), np.float32) / np.float32(np.sqrt(WIDTH))
    index = request_index(dataset, "siglip")
    index.content = put_written(Indexed.of(ids, vectors).save, ".safetensors")
    index.save()
    centres, clusters = (
        rng.uniform(0.15, 0.85, (CLUSTERS, 2)),
        rng.integers(CLUSTERS, size=len(ids)),
    )
    positions = (SIDE - 1) * rng.normal(centres[clusters], 0.04).clip(0, 1)
    points = MapPoints(ids, positions.astype(np.uint16), clusters.astype(np.uint8))
    return PhotoMap.objects.create(
        dataset=dataset,
        descriptor=index.descriptor,
        source=index.content,
        content=_stored(vars(points)),
        clusters=[[f"Cluster {n}", *(SIDE * centre).tolist()] for n, centre in enumerate(centres)],
        job=Job.objects.create(project=dataset.project, queue=index.job.queue),
    ).pk
