"""What several parts of the API share."""

from typing import Annotated

from ninja import Schema
from pydantic import Field, StringConstraints

from labelpond_web.datasets.models import Version
from labelpond_web.jobs.models import Job, State
from labelpond_web.jobs.status import status_of

NO_NUL = r"^[^\x00]*$"  # PostgreSQL cannot store it
Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=120, pattern=NO_NUL)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, pattern=NO_NUL)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Metrics = dict[str, float | None]


class JobOut(Schema):
    id: int
    state: State
    error: str


class JobStatusOut(JobOut):
    stage: str
    share_done: float
    seconds_left: float | None

    @classmethod
    def of(cls, job: Job) -> "JobStatusOut":
        status = status_of(job)
        return cls(
            id=job.pk,
            state=State(job.state),
            error=job.error,
            stage=status.stage if job.is_active else "",
            share_done=1 if job.is_done else status.share_done,
            seconds_left=status.seconds_left,
        )


class VersionOut(Schema):
    number: int
    note: str
    counts: dict[str, int]

    @staticmethod
    def resolve_counts(version: Version) -> dict[str, int]:
        return dict(version.counts)
