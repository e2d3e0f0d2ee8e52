import errno
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from django.db import connection
from django.utils import timezone

from labelpond.errors import InputError
from labelpond_web.datasets.services import delete
from labelpond_web.jobs import lifecycle, store
from labelpond_web.jobs.models import Job, Queue, State, Task
from labelpond_web.jobs.runner import run_next
from labelpond_web.jobs.status import status_of
from labelpond_web.jobs.sweep import sweep
from labelpond_web.jobs.work import STEPS, Phase, Step, Work, job_folder


@pytest.fixture
def start(project, monkeypatch):
    """Starts a job of `tasks` calls of a function, followed by a phase that does nothing."""
    monkeypatch.setitem(STEPS, "last", Step(lambda work: None, "Last", 1, False))

    def start(function, tasks=1, *, optional=False, own_share=1):
        monkeypatch.setitem(STEPS, "test", Step(function, "Testing", own_share, optional))
        arguments = [{"number": number} for number in range(tasks)]
        return lifecycle.start(project, Queue.RUNS, Phase("test", arguments), Phase("last", [{}]))

    return start


def fresh(job):
    return Job.objects.get(pk=job.pk)


def go_silent():
    Task.objects.update(heartbeat=timezone.now() - timedelta(minutes=5))


def test_competing_workers_run_each_task_once(start):
    ran = []
    job = start(lambda work, number: lambda: ran.append(number), tasks=30)

    def drain(name):
        while run_next(Queue.RUNS, name):
            pass
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(drain, "abcd"))
    assert sorted(ran) == list(range(30))
    assert fresh(job).is_done
    assert not job_folder(job.pk).exists()


def test_a_phase_waits_for_the_one_before(start):
    start(lambda work, number: None)
    assert lifecycle.claim(Queue.RUNS, "a").step == "test"
    assert lifecycle.claim(Queue.RUNS, "b") is None


def test_jobs_take_turns(start):
    first, second = (start(lambda work, number: None, tasks=3) for _ in range(2))
    order = []
    for _ in range(4):
        order.append(lifecycle.claim(Queue.RUNS, "a").job_id)
        time.sleep(0.002)  # SQLite's clock counts milliseconds
    assert order == [first.pk, second.pk] * 2


def test_planned_phases_run_next_and_share_the_progress(start, monkeypatch):
    monkeypatch.setitem(STEPS, "part", Step(lambda work: None, "Parts", 1, False))
    job = start(lambda work, number: work.then(Phase("part", [{}] * 3)), own_share=0.4)
    run_next(Queue.RUNS, "a")
    run_next(Queue.RUNS, "a")
    lifecycle.claim(Queue.RUNS, "a")
    status = status_of(fresh(job))
    assert (status.stage, status.tasks_done, status.tasks) == ("Parts", 1, 3)
    assert status.share_done == pytest.approx(0.5 * 0.4 + 0.5 * 0.6 / 3)


def test_an_attempt_that_was_taken_over_publishes_nothing(start):
    published = []
    start(lambda work, number: lambda: published.append("second"))
    first = Work(lifecycle.claim(Queue.RUNS, "paused"))
    go_silent()
    sweep()
    second = lifecycle.claim(Queue.RUNS, "successor")

    first.scratch.mkdir(parents=True)
    (first.scratch / "result").write_text("late")
    first.store(first.scratch / "result")
    lifecycle.complete(first, lambda: published.append("first"), 1)
    assert not published
    assert not list(store.stored_keys())
    assert lifecycle.beat(second, 0, 0)


def test_a_task_that_always_kills_its_worker_fails_the_job(start):
    job = start(lambda work, number: None)
    for _ in range(lifecycle.MAX_LOSSES):
        assert lifecycle.claim(Queue.RUNS, "doomed")
        go_silent()
        sweep()
    assert fresh(job).state == State.FAILED
    assert "too little memory" in fresh(job).error


def test_cancelling_interrupts_a_running_task(start):
    outlived = []

    def slow(work, number):
        lifecycle.cancel(work.task.job_id)
        for _ in range(500):
            work.progress(0.5)
            time.sleep(0.01)
        outlived.append(number)

    job = start(slow, tasks=2)
    run_next(Queue.RUNS, "a")
    assert not outlived
    assert fresh(job).state == State.CANCELLED
    assert not run_next(Queue.RUNS, "a")


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (InputError("No training photo has a label."), "No training photo has a label."),
        (OSError(errno.ENOSPC, "No space"), "The server's disk is full. Make room, then retry."),
        (KeyError("k"), "Unexpected error: KeyError: 'k'"),
    ],
)
def test_a_failure_is_readable_and_a_retry_redoes_only_what_is_left(
    start, finish_jobs, error, message
):
    ran = []

    def flaky(work, number):
        ran.append(number)
        if ran == [0, 1]:
            raise error

    job = start(flaky, tasks=3)
    finish_jobs()
    assert (fresh(job).state, fresh(job).error) == (State.FAILED, message)
    lifecycle.retry(job.pk)
    finish_jobs()
    assert ran == [0, 1, 1, 2]
    assert fresh(job).is_done


def test_a_failed_optional_task_does_not_sink_the_job(start, finish_jobs):
    job = start(lambda work, number: 1 / number and None, tasks=2, optional=True)
    finish_jobs()
    assert fresh(job).is_done
    assert job.tasks.get(state=State.FAILED).arguments == {"number": 0}


def test_a_deletion_waits_for_a_task_that_is_adding_rows(start, project):
    publishing = Event()

    def add_a_phase(work, number):
        work.then(Phase("last", [{}]))
        return lambda: (publishing.set(), time.sleep(0.5))

    def work():
        run_next(Queue.RUNS, "a")
        connection.close()

    job = start(add_a_phase)
    with ThreadPoolExecutor() as pool:
        pool.submit(work)
        assert publishing.wait(30)
        delete(project)
    assert not Task.objects.filter(job=job.pk).exists()
