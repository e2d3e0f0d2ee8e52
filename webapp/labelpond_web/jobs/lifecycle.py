"""Every change to the state of a job or task.

The database is the truth and a message is only a wake-up, so a lost or repeated one is harmless.
Each transaction locks the job before its tasks.
"""

import shutil
from collections.abc import Sequence
from functools import partial

from django.db import transaction
from django.db.models import F, Min, Q, QuerySet
from django.db.models.functions import Coalesce, Now
from django.dispatch import Signal

from labelpond_web.jobs.broker import wake
from labelpond_web.jobs.models import ACTIVE, HasJob, Job, Queue, State, Task, Worker
from labelpond_web.jobs.work import STEPS, Phase, Publish, Work, job_folder
from labelpond_web.projects.models import InProject, Project

job_ended = Signal()  # sent within the transaction, with the `job` and its new `state`

MAX_LOSSES = 3
LOST_TOO_OFTEN = (
    f"The worker stopped {MAX_LOSSES} times on the same piece of work. "
    "The usual cause is too little memory."
)


@transaction.atomic
def start(project: Project | None, queue: Queue, *phases: Phase) -> Job:
    job = Job.objects.create(project=project, queue=queue)
    # After an older copy of the database has been put back, an earlier job may have had this id.
    shutil.rmtree(job_folder(job.pk), ignore_errors=True)
    _insert_phases(job, phases, at=0, share=1)
    _advance(job)
    return job


def start_chore(step: str) -> None:
    """Queue a step that belongs to no project, unless it is waiting already."""
    waiting = Task.objects.filter(step=step, state=State.QUEUED, job__state=State.QUEUED)
    if not waiting.exists():
        start(None, Queue.QUICK, Phase(step, [{}]))


def claim(queue: str, worker: str) -> Task | None:
    """Take a task of the job that has waited longest."""
    in_turn = Task.runnable(queue).order_by(F("job__served").asc(nulls_first=True), "pk")
    while task := in_turn.first():
        with transaction.atomic():
            jobs = Job.objects.filter(pk=task.job_id, state__in=ACTIVE, phase=task.phase)
            if not jobs.update(
                state=State.RUNNING, served=Now(), started=Coalesce("started", Now())
            ):
                continue
            unclaimed = Task.objects.filter(pk=task.pk, state=State.QUEUED, attempt=task.attempt)
            task.attempt += 1
            if unclaimed.update(
                state=State.RUNNING, attempt=task.attempt, worker=worker, heartbeat=Now()
            ):
                return task
    return None


def beat(task: Task, progress: float, seconds: float) -> bool:
    """Record that the attempt is alive. False once it no longer owns the task."""
    return bool(_owned(task).update(heartbeat=Now(), progress=progress, seconds=seconds))


@transaction.atomic
def complete(work: Work, publish: Publish | None, seconds: float) -> None:
    task = work.task
    kept = task.share * (STEPS[task.step].own_share if work.phases else 1)
    job = _lock(task.job_id)
    if job and _owned(task).update(state=State.DONE, progress=1, share=kept, seconds=seconds):
        work.move_files_into_place()
        if publish:
            publish()
        _insert_phases(job, work.phases, at=job.phase + 1, share=task.share - kept)
        _advance(job)


@transaction.atomic
def fail(task: Task, reason: str, *, whole_job: bool = False) -> None:
    job = _lock(task.job_id)
    if job and _owned(task).update(state=State.FAILED, progress=1, error=reason):
        if whole_job or task.step not in STEPS or not STEPS[task.step].optional:
            _end(job, State.FAILED, reason)
        else:
            _advance(job)


@transaction.atomic
def lose(task: Task) -> None:
    """Queue a task again whose attempt has died, unless that keeps happening."""
    if task.losses + 1 >= MAX_LOSSES:
        fail(task, LOST_TOO_OFTEN)
    elif (job := _lock(task.job_id)) and _requeue(_owned(task), losses=task.losses + 1):
        wake(job.queue)


def release(worker: str) -> None:
    """Queue again what a worker held when it was stopped on purpose."""
    _requeue(Task.objects.filter(state=State.RUNNING, worker=worker))


@transaction.atomic
def cancel(job_id: int) -> None:
    if (job := _lock(job_id)) and job.is_active:
        _end(job, State.CANCELLED)


@transaction.atomic
def retry(job_id: int) -> None:
    """Redo the tasks that did not finish, and the phases after them."""
    job = _lock(job_id)
    if not job or job.is_active:
        return
    unfinished = ~Q(state=State.DONE)
    first = job.tasks.filter(unfinished).aggregate(phase=Min("phase"))["phase"]
    if first is not None:
        if job.is_done and not job_folder(job.pk).exists():  # it was restored from a backup
            start_over(job.pk)
        _requeue(job.tasks.filter(unfinished | Q(phase__gt=first)), losses=0, error="")
        _update(job, state=State.QUEUED, error="", finished=None)
        _advance(job)


@transaction.atomic
def start_over(job_id: int) -> None:
    """Go back to a job's first phase, because the files that its tasks passed on are gone."""
    if job := _lock(job_id):
        job.tasks.filter(phase__gt=0).delete()
        _requeue(job.tasks.all(), losses=0, error="", share=1 / max(job.tasks.count(), 1))
        _update(job, phase=0)


def hold(thing: InProject) -> None:
    """Keep its project's jobs from adding rows that a deletion in this transaction would miss."""
    project = type(thing)._base_manager.filter(pk=thing.pk).values(thing.project_lookup)
    jobs = Job.objects.filter(project__in=project, state__in=ACTIVE)
    list(jobs.order_by("pk").select_for_update())


def on_owner_deleted(instance: HasJob, **_: object) -> None:
    Job.objects.filter(pk=instance.job_id).delete()


def on_job_deleted(instance: Job, **_: object) -> None:
    _remove_folder(instance)


def _remove_folder(job: Job) -> None:
    transaction.on_commit(partial(shutil.rmtree, job_folder(job.pk), ignore_errors=True))


def _lock(job_id: int) -> Job | None:
    return Job.objects.select_for_update().filter(pk=job_id).first()


def _update(job: Job, **values: object) -> None:
    Job.objects.filter(pk=job.pk).update(**values)


def _owned(task: Task) -> QuerySet[Task]:
    return Task.objects.filter(pk=task.pk, state=State.RUNNING, attempt=task.attempt)


def _requeue(tasks: QuerySet[Task], **values: object) -> int:
    return tasks.update(state=State.QUEUED, progress=0, seconds=0, **values)


def _insert_phases(job: Job, phases: Sequence[Phase], at: int, share: float) -> None:
    if not phases:
        return
    job.tasks.filter(phase__gte=at).update(phase=F("phase") + len(phases))
    total = sum(phase.weight for phase in phases)
    Task.objects.bulk_create(
        Task(
            job=job,
            phase=number,
            step=phase.step,
            arguments=arguments,
            prefers_gpu=phase.prefers_gpu,
            share=share * phase.weight / total / len(phase.arguments),
        )
        for number, phase in enumerate(phases, start=at)
        for arguments in phase.arguments
    )


def _advance(job: Job) -> None:
    """Move to the first phase with work left, or finish."""
    phase = job.tasks.filter(state__in=ACTIVE).aggregate(first=Min("phase"))["first"]
    if phase is None:
        _end(job, State.DONE)
        if not job.tasks.filter(state=State.FAILED).exists():
            _remove_folder(job)
        return
    _update(job, phase=phase)
    waiting = job.tasks.filter(state=State.QUEUED, phase=phase).count()
    # Within a phase, each task that ends only has its own slot to refill.
    within_phase = job.state == State.RUNNING and phase == job.phase
    slots = min(waiting, 1) if within_phase else waiting
    wake(job.queue, slots)
    if slots and Worker.has_gpu():
        wake(Queue.GPU, slots)


def _end(job: Job, state: State, error: str = "") -> None:
    _requeue(job.tasks.filter(state=State.RUNNING))
    _update(job, state=state, error=error, finished=Now())
    job_ended.send(Job, job=job, state=state)
