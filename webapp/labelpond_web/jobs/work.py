"""What the author of a background step uses. Steps live in each app's `steps` module."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

from labelpond.errors import InputError
from labelpond.files import sha256_of
from labelpond_web.jobs import disk, store
from labelpond_web.jobs.models import Task

# A step computes, and may return a function that saves its results. That function runs in one
# short transaction, and only if this attempt still owns the task.
Publish = Callable[[], object]
StepFunction = Callable[..., Publish | None]


@dataclass(frozen=True)
class Step:
    function: StepFunction
    stage: str
    own_share: float
    optional: bool


STEPS: dict[str, Step] = {}


def step(
    name: str, stage: str, *, own_share: float = 1, optional: bool = False
) -> Callable[[StepFunction], StepFunction]:
    """Register `function(work, **arguments)` under a name that queued tasks store.

    `stage` is shown while it runs. A step that plans further phases keeps `own_share` of its
    part of the progress bar. The job goes on when an `optional` task fails.
    """

    def register(function: StepFunction) -> StepFunction:
        STEPS[name] = Step(function, stage, own_share, optional)
        return function

    return register


@dataclass(frozen=True)
class Phase:
    step: str
    arguments: Sequence[Mapping[str, Any]]  # JSON, one task each
    weight: float = 1  # its rough cost, relative to the phases planned with it
    prefers_gpu: bool = False  # if a GPU worker is alive, only such workers take its tasks


class Interrupted(Exception):
    """The job was cancelled or deleted, or another attempt took the task over."""


def job_folder(job_id: int) -> Path:
    """Return where a job's tasks pass files on, until the job is done or deleted."""
    return disk.scratch_folder("jobs") / str(job_id)


def hand_over(job_id: int, file: Path, name: str) -> None:
    """Move an upload to a new job, in the transaction that starts it. See `Work.handed_over`."""
    folder = job_folder(job_id)
    folder.mkdir(parents=True, exist_ok=True)
    disk.sync([file.replace(folder / name), folder, folder.parent])


class Work:
    """One attempt at one task."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.folder = job_folder(task.job_id)
        self.scratch = self.folder / f"attempt-{task.pk}-{task.attempt}"  # the only place to write
        self.share_done = 0.0
        self.lost = Event()
        self.phases: list[Phase] = []
        self._stored: dict[str, Path] = {}
        self._passed_on: list[Path] = []

    def progress(self, share: float) -> None:
        self.share_done = share
        if self.lost.is_set():
            raise Interrupted

    def handed_over(self, name: str) -> Path:
        """Return the upload that the job was given."""
        if not (self.folder / name).exists():
            raise InputError("A backup does not hold unfinished uploads. Upload the file again.")
        return self.folder / name

    def store(self, path: Path, suffix: str = "", sha256: str = "") -> str:
        """Return the key that this scratch file will have in the store once it is published."""
        key = (sha256 or sha256_of(path)) + suffix
        self._stored[key] = path
        return key

    def pass_on(self, name: str) -> Path:
        """Return where to write a file or folder that later phases will find at `folder / name`."""
        self._passed_on.append(self.scratch / name)
        return self.scratch / name

    def then(self, *phases: Phase) -> None:
        """Run these phases next."""
        self.phases += [phase for phase in phases if phase.arguments]

    def move_files_into_place(self) -> None:
        store.put(self._stored)
        for path in self._passed_on:
            target = self.folder / path.name
            if target.is_dir():  # from an attempt that died before its commit
                target.rename(self.scratch / f"replaced-{path.name}")
            path.replace(target)
        if self._passed_on:
            disk.sync([self.folder])
