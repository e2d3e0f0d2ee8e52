"""How far a job has come."""

from dataclasses import dataclass

from django.db.models import Count, F, Q, Sum

from labelpond_web.jobs.models import Job, State, Worker
from labelpond_web.jobs.work import STEPS


@dataclass(frozen=True)
class Status:
    stage: str
    share_done: float
    tasks_done: int  # in this stage
    tasks: int
    seconds_left: float | None


def status_of(job: Job) -> Status:
    current = Q(phase=job.phase)
    totals = job.tasks.aggregate(
        done=Sum(F("share") * F("progress"), default=0),
        spent=Sum("seconds", default=0),
        running=Count("pk", filter=Q(state=State.RUNNING)),
        tasks=Count("pk", filter=current),
        tasks_done=Count("pk", filter=current & Q(state=State.DONE)),
    )
    step = STEPS.get(job.tasks.filter(current).values_list("step", flat=True).first() or "")
    done, seconds_left = min(totals["done"], 1), None
    if totals["running"] and done > 0.02 and totals["spent"] > 1:
        seconds_left = totals["spent"] / done * (1 - done) / totals["running"]
    stage = step.stage if step and job.state == State.RUNNING else "Waiting for a free worker"
    if not totals["running"] and not Worker.alive().filter(queue=job.queue).exists():
        stage = "Waiting: no worker is running"
    return Status(stage, done, totals["tasks_done"], totals["tasks"], seconds_left)


def seconds_by_stage(job: Job) -> dict[str, float]:
    """Return the workers' time in each stage, summed over slots."""
    phases = job.tasks.values("phase", "step").annotate(spent=Sum("seconds")).order_by("phase")
    return {STEPS[row["step"]].stage: row["spent"] for row in phases if row["step"] in STEPS}
