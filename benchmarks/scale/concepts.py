"""A collection with as many concepts as photos, through the command line and through the site."""

import json
import os
import subprocess
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User

from benchmarks.scale import data, stand_ins
from benchmarks.scale.growth import Cost, Costs
from benchmarks.scale.jobs import finish_jobs, imported, supply_stand_ins, total
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.reading import read_collection
from labelpond.files import sha256_of
from labelpond_web.projects.services import create_project
from labelpond_web.results.annotation.downloads import request_export
from labelpond_web.runs.services import launch
from tests.drills.cluster import LABELPOND


def by_command(count: int) -> tuple[Costs, float]:
    """Return the cost of `labelpond annotate`, and its mAP."""
    photos = data.as_folder(data.long_tailed(count), settings.HOME / "photos")
    collection, out = read_collection(photos), settings.HOME / "out"
    hashes = [sha256_of(photos / name) for name in collection.photos]
    stand_ins.supply(VectorCache(), hashes, collection.labels)
    tables = ["--train", photos / "train.csv", "--test", photos / "test.csv"]
    cost = _cost_of(LABELPOND, "annotate", photos, *tables, "--out", out)
    return {"`labelpond annotate`": cost}, json.loads((out / "metrics.json").read_text())["map"]


def on_site(count: int) -> tuple[Costs, float]:
    """Return the cost of a run's stages, and its mAP."""
    owner, archive = User.objects.create_superuser("owner"), settings.HOME / "photos.zip"
    project = create_project(owner, "Photos")
    dataset = imported(project, owner, data.as_zip(data.long_tailed(count), archive))
    supply_stand_ins(dataset)
    run = launch(dataset, owner, stand_ins.PRESET)
    steps = finish_jobs()
    costs = {stage.title(): steps[f"annotation.{stage}"] for stage in ("fit", "tag", "score")}
    request_export(run, "tags")
    run.refresh_from_db()
    return costs | {"Export tags": total(finish_jobs())}, run.metrics["map"]


def _cost_of(*command: str | Path) -> Cost:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert not status
    return Cost(usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss)
