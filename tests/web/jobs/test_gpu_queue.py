import pytest
from django.db.models.functions import Now

from labelpond_web.jobs import supervisor
from labelpond_web.jobs.models import Queue, Worker
from labelpond_web.jobs.runner import run_next
from labelpond_web.runs.services import launch

DESCRIBING = {"annotation.describe", "annotation.fetch"}


def start_workers(*queues):
    for queue in queues:
        Worker.objects.create(name=queue, host="host", queue=queue, slots=1, seen=Now())


def steps_by_worker(run, queues):
    while any(run_next(queue, queue) for queue in queues):
        pass
    run.job.refresh_from_db()
    assert run.job.is_done, run.job.error
    return {q: set(run.job.tasks.filter(worker=q).values_list("step", flat=True)) for q in queues}


@pytest.mark.parametrize("order", [1, -1])
def test_a_gpu_worker_takes_the_describing_and_nothing_else(order, photos, owner):
    start_workers(Queue.RUNS, Queue.QUICK, Queue.GPU)
    taken = steps_by_worker(launch(photos, owner, "fast"), [Queue.RUNS, Queue.GPU][::order])
    assert "annotation.describe" in taken[Queue.GPU]
    assert taken[Queue.GPU] <= DESCRIBING
    assert taken[Queue.RUNS].isdisjoint(DESCRIBING)


def test_nothing_waits_for_a_gpu_worker_that_has_gone(photos, owner):
    start_workers(Queue.RUNS, Queue.GPU)
    run = launch(photos, owner, "fast")
    assert run_next(Queue.RUNS, Queue.RUNS)
    Worker.objects.filter(queue=Queue.GPU).update(seen="2000-01-01T00:00Z")
    assert "annotation.describe" in steps_by_worker(run, [Queue.RUNS])[Queue.RUNS]


def test_a_gpu_worker_that_is_alone_does_everything(photos, owner):
    start_workers(Queue.GPU)
    assert (
        "annotation.fit" in steps_by_worker(launch(photos, owner, "fast"), [Queue.GPU])[Queue.GPU]
    )


def test_only_the_gpu_worker_may_use_the_gpu(monkeypatch):
    monkeypatch.setenv("LABELPOND_DEVICE", "cuda")
    devices = {s.worker.queue: s.environment.get("LABELPOND_DEVICE") for s in supervisor.workers(1)}
    assert devices == {Queue.RUNS: "cpu", Queue.QUICK: "cpu", Queue.GPU: None}
    [alone] = supervisor.workers(1, leave_rest_to_others=True)
    assert alone.worker.queue == Queue.GPU
