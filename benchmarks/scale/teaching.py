"""An installation with a large unlabelled dataset, whose vectors are made up, being taught."""

import time
from copy import copy
from functools import partial

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from benchmarks.scale import data
from benchmarks.scale.chromium import family_seconds, page_for
from benchmarks.scale.jobs import imported
from benchmarks.simulated_user import made_up_pool
from labelpond.annotation.teaching.lesson import SCREEN
from labelpond.arrays import save_arrays
from labelpond_web.datasets import changes
from labelpond_web.datasets.models import ChangeKind, Dataset, Photo
from labelpond_web.datasets.truth import PhotoTruth
from labelpond_web.datasets.truth.sorted_map import SortedMap
from labelpond_web.explore.queries import ask_text
from labelpond_web.jobs.models import Job, State
from labelpond_web.jobs.store import put_written
from labelpond_web.projects.services import create_project
from labelpond_web.teaching import services
from labelpond_web.teaching.index_file import IndexedPhotos
from labelpond_web.teaching.models import TeachingIndex

READER_WIDTH = 768
LOOK_MS = 500  # the page ignores a hastier Enter
LOADED = "performance.getEntriesByType('navigation')[0].loadEventEnd"
PICTURES_SHOWN = "[...document.querySelectorAll('#screen img')].filter(i => i.naturalWidth).length"


def screen_seconds(count: int, screens: int) -> tuple[list[float], ...]:
    """Time each answer with the next screen: on the server, then as `_browser_seconds` does."""
    owner, (pool, truth) = User.objects.create_superuser("owner"), made_up_pool(count)
    dataset = _dataset(owner, count)
    concept_id, ids = services.begin(dataset, owner, "dog"), dataset.photo_labels.photo_ids
    codes = np.random.default_rng(0).integers(-20, 20, (count, READER_WIDTH), np.int8)
    codes[:, 0], steps = 20 * pool.matches.clip(-6, 6), np.full(READER_WIDTH, 0.001, np.float32)
    indexed = IndexedPhotos(ids, pool.features, np.arange(2000), codes, steps)
    key = put_written(partial(save_arrays, arrays=vars(indexed)), ".safetensors")
    TeachingIndex.objects.update(content=key)
    ask_text(dataset, "a photo of dog.")
    dataset.text_queries.update(vector=np.eye(READER_WIDTH, dtype=np.float32)[0].tobytes())
    Job.objects.update(state=State.DONE)
    client, seconds = Client(SERVER_NAME="localhost"), []
    client.force_login(owner)
    client.get(url := reverse("teach-concept", args=[dataset.pk, concept_id]))
    for _ in range(screens):
        screen = dataset.teaching_screens.get(answered=None)
        ticked = np.intersect1d(screen.photo_ids, ids[truth]).tolist()
        started = time.process_time()
        page = client.post(screen.get_absolute_url(), {"photo": ticked}, follow=True)
        seconds.append(time.process_time() - started)
        assert "Which photos show" in page.text
    return seconds, *_browser_seconds(client, url, screens)


def _browser_seconds(client: Client, url: str, screens: int) -> tuple[list[float], list[float]]:
    """Time from Enter until the next screen has loaded with its pictures: wall, then CPU."""
    wall, cpu = [], []
    with page_for(client) as page:
        page.goto(url)
        for _ in range(screens):
            page.wait_for_timeout(LOOK_MS)
            started = family_seconds()
            with page.expect_navigation():
                page.keyboard.press("Enter")
            wall.append(page.wait_for_function(LOADED).json_value() / 1000)
            cpu.append(family_seconds() - started)
            assert page.evaluate(PICTURES_SHOWN) == SCREEN
    return wall, cpu


def _dataset(owner: User, count: int) -> Dataset:
    """Copies of one photo's row stand in for an import, which other suites time."""
    files = [file for file in data.photos(20) if file[0].endswith(".jpg")]
    archive = data.as_zip(files, settings.HOME / "photos.zip")
    dataset = imported(create_project(owner, "Photos"), owner, archive)
    original, slots = dataset.photos.first(), np.arange(len(files), count)
    copies = [copy(original) for _ in slots]
    for slot, photo in zip(slots, copies, strict=True):
        photo.pk, photo.path = None, f"{slot}.jpg"
    ids = np.array([photo.pk for photo in Photo.objects.bulk_create(copies)])
    changes.commit(dataset, owner, ChangeKind.IMPORT, "", PhotoTruth(SortedMap(slots, ids)))
    return dataset
