"""Running an installation's jobs in this process, as a worker would, and noting their cost."""

import time
from collections import defaultdict
from pathlib import Path

from django.contrib.auth.models import User
from django.db import connection

from benchmarks.harness import peak_bytes
from benchmarks.scale import stand_ins
from benchmarks.scale.growth import Cost, Costs
from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing import imports, uploads
from labelpond_web.datasets.importing.manifest import ManifestEntry
from labelpond_web.datasets.models import Dataset, Import
from labelpond_web.datasets.photos import fields_in_order
from labelpond_web.datasets.vectors import vector_cache
from labelpond_web.jobs.models import Queue, State, Task
from labelpond_web.jobs.runner import run_next
from labelpond_web.projects.models import Project


def spent_seconds() -> float:
    """Give the CPU time so far, of this process and of its connection in a local PostgreSQL."""
    if connection.vendor != "postgresql":
        return time.process_time()
    connection.ensure_connection()
    schedule = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat").read_text()
    return time.process_time() + int(schedule.split()[0]) / 1e9


def finish_jobs() -> Costs:
    """What each kind of step cost, in CPU seconds and resident memory."""
    costs: Costs = defaultdict(Cost)
    for queue in (Queue.QUICK, Queue.RUNS):
        while task := Task.runnable(queue).order_by("pk").first():
            Path("/proc/self/clear_refs").write_text("5")  # resets the peak
            started = spent_seconds()
            run_next(queue, "benchmark")
            costs[task.step] += Cost(spent_seconds() - started, peak_bytes())
    assert not (failed := Task.objects.filter(state=State.FAILED).first()), failed.error
    return costs


def total(*costs: Costs) -> Cost:
    return sum((cost for each in costs for cost in each.values()), Cost())


def upload(project: Project, user: User, archive: Path) -> Import:
    """The archive is deleted, and its import will stop at the preview."""
    size = archive.stat().st_size
    begun = uploads.begin(project, user, [ManifestEntry(archive.name, size, 0)], Choices())
    with archive.open("rb") as file:
        uploads.receive(begun, 0, size, file.read)
    archive.unlink()
    return begun.imported


def supply_stand_ins(dataset: Dataset) -> None:
    dataset.refresh_from_db()
    known = dataset.current.photo_labels
    hashes = [sha256 for (sha256,) in fields_in_order(known.photo_ids, "content")]
    stand_ins.supply(vector_cache(), hashes, known.labels)


def imported(project: Project, user: User, archive: Path) -> Dataset:
    waiting = upload(project, user, archive)
    finish_jobs()
    imports.confirm(waiting)
    finish_jobs()
    return waiting.target
