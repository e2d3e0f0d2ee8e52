"""An installation with one large set of labels, and what single changes to it cost."""

import time
from collections.abc import Callable
from statistics import median

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import reverse
from scipy import sparse

from benchmarks.harness import peak_bytes
from labelpond.annotation.labels import Answer, Labels, Split
from labelpond_web.datasets import changes, labelling
from labelpond_web.datasets.models import ChangeKind, Dataset
from labelpond_web.datasets.models import changes as change_models
from labelpond_web.datasets.truth import PhotoTruth
from labelpond_web.projects.accounts import create_token
from labelpond_web.projects.services import create_project

TAGS_PER_PHOTO = 4
REPEATS = 21


def measure(photos: int, concepts: int) -> tuple[dict[str, tuple[float, float]], int]:
    """Give each action's median CPU seconds and mean bytes on disk, and the peak memory."""
    owner, rng = User.objects.create_user("owner"), np.random.default_rng(0)
    dataset = _dataset(owner, photos, concepts, rng)
    token = create_token(owner, "benchmark")
    client = Client(SERVER_NAME="localhost", HTTP_AUTHORIZATION=f"Bearer {token}")
    client.force_login(owner)

    def rename(number: int) -> None:
        fields = {"concept": f"concept {number}", "name": f"renamed {number}"}
        client.post(reverse("change-concepts", args=[dataset.pk]), fields)

    def correct(number: int) -> None:
        body = {"concept_id": number, "answers": {int(rng.integers(1, photos)): "yes"}}
        client.post(f"/api/datasets/{dataset.pk}/answers", body, "application/json")
        changes.current_version(dataset)

    def tag_many(number: int) -> None:
        ids = (rng.choice(photos, 10_000, replace=False) + 1).tolist()
        labelling.answer(dataset, owner, number, dict.fromkeys(ids, Answer.YES))

    def read_afresh(_: int) -> None:
        change_models.remembered_truths = change_models.TruthCache()
        dataset.photo_labels.labels.tags_of(0)

    costs = {"Rename a concept": _cost(rename), "Correct one photo": _cost(correct)}
    assert dataset.versions.count() == 1 + 2 * REPEATS
    costs |= {"Tag 10,000 photos": _cost(tag_many), "Read the labels afresh": _cost(read_afresh)}
    return costs, peak_bytes()


def _dataset(owner: User, photos: int, concepts: int, rng: np.random.Generator) -> Dataset:
    """Changes never read the photos' files or rows, so there are none."""
    dataset = create_project(owner, "Labels").datasets.create(name="Labels", kind="photos")
    weights = 1 / np.arange(1, concepts + 1)
    columns = rng.choice(concepts, photos * TAGS_PER_PHOTO, p=weights / weights.sum())
    cells = np.repeat(np.arange(photos), TAGS_PER_PHOTO), columns
    tags = sparse.csr_array((np.ones(len(columns), bool), cells), (photos, concepts))
    split = np.full(photos, Split.TRAIN, np.uint8)
    labels = Labels.from_tags([f"concept {each}" for each in range(concepts)], tags, split)
    changes.commit(dataset, owner, ChangeKind.IMPORT, "Imported", PhotoTruth.of(labels, split))
    return dataset


def _cost(action: Callable[[int], None]) -> tuple[float, float]:
    before, seconds = _bytes_on_disk(), []
    for number in range(REPEATS):
        started = time.process_time()
        action(number)
        seconds.append(time.process_time() - started)
    return median(seconds), (_bytes_on_disk() - before) / REPEATS


def _bytes_on_disk() -> int:
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return sum(path.stat().st_size for path in settings.HOME.rglob("*") if path.is_file())
