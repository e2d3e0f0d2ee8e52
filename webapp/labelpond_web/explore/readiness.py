"""Some filters need a job's result first."""

from collections.abc import Sequence

from labelpond.errors import InputError
from labelpond_web.jobs.models import Job


class NotReady(InputError):
    """The page shows the job, and loads again once it has finished."""

    def __init__(self, job: Job, doing: str) -> None:
        super().__init__(f"{doing} has not finished. Try again in a moment.")
        self.job, self.doing = job, doing


class NotIndexed(InputError):
    """An editor has yet to start an index, by one of these descriptors."""

    def __init__(self, descriptors: Sequence[str]) -> None:
        super().__init__("This needs an index of the photos, which an editor can start.")
        self.descriptors = descriptors
