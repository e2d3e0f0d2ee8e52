"""A job is a series of phases, and a phase is a set of tasks that may run side by side."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models.functions import Now

from labelpond_web.projects.models import InProject, Project

SILENCE_BEFORE_TAKEOVER = timedelta(seconds=settings.TAKEOVER_SECONDS)


class Queue(models.TextChoices):
    RUNS = "runs"
    QUICK = "quick"  # imports and interactive jobs, which a long run must not hold up
    GPU = "gpu", "GPU"  # no job's own: its workers take the tasks that prefer a GPU


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (State.QUEUED, State.RUNNING)


class Job(InProject):
    """Only `lifecycle` changes a job or its tasks."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs")
    queue = models.CharField(max_length=10, choices=Queue)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    phase = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    served = models.DateTimeField(null=True)  # when a task was last claimed: jobs take turns
    finished = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Job {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def is_done(self) -> bool:
        return self.state == State.DONE

    @property
    def seconds(self) -> float | None:
        if self.started and self.finished:
            return (self.finished - self.started).total_seconds()
        return None


class Task(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="tasks")
    phase = models.PositiveIntegerField()
    step = models.CharField(max_length=60)
    arguments = models.JSONField()
    prefers_gpu = models.BooleanField(default=False)
    share = models.FloatField()  # of the whole job's work
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempt = models.PositiveIntegerField(default=0)  # only rises, so it identifies the owner
    losses = models.PositiveSmallIntegerField(default=0)  # attempts that died, since the last retry
    worker = models.CharField(max_length=200, blank=True)
    heartbeat = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    seconds = models.FloatField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "job", "phase"])]

    def __str__(self) -> str:
        return f"{self.step} of job {self.job_id}"

    @classmethod
    def runnable(cls, queue: str) -> models.QuerySet["Task"]:
        waiting = cls.objects.filter(state=State.QUEUED, phase=models.F("job__phase"))
        waiting = waiting.filter(job__state__in=ACTIVE)
        has_gpu = models.Exists(Worker.alive().filter(queue=Queue.GPU))
        if queue != Queue.GPU:
            return waiting.filter(~has_gpu | models.Q(prefers_gpu=False), job__queue=queue)
        # A GPU worker leaves the rest to others, unless there are none.
        has_others = models.Exists(Worker.alive().filter(queue=models.OuterRef("job__queue")))
        return waiting.filter(has_gpu, ~has_others | models.Q(prefers_gpu=True))


class Worker(models.Model):
    """A running worker, as its supervisor last reported it."""

    name = models.CharField(max_length=200, primary_key=True)
    host = models.CharField(max_length=200)
    queue = models.CharField(max_length=10, choices=Queue)
    slots = models.PositiveSmallIntegerField()
    seen = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def alive(cls) -> models.QuerySet["Worker"]:
        return cls.objects.filter(seen__gt=Now() - SILENCE_BEFORE_TAKEOVER)

    @classmethod
    def has_gpu(cls) -> bool:
        return cls.alive().filter(queue=Queue.GPU).exists()


class ReleasedFile(models.Model):
    """A stored file that has lost a reference. `store.collect` removes it if that was the last."""

    key = models.CharField(max_length=80)
    kept_until = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.key


class HasJob(InProject):
    """Something that a job makes. Deleting it deletes the job, which stops the work."""

    read_with = ("job",)  # or a job could seem done before its results have been read

    job = models.OneToOneField(Job, models.CASCADE, related_name="owning_%(class)s")

    class Meta:
        abstract = True
