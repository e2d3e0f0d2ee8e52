"""What a comparison needs from either kind of dataset."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from labelpond.comparison import Difference
from labelpond.measures import Metric
from labelpond_web.jobs.models import Job
from labelpond_web.runs.models import Run

# For each run, a metric by the name of the concept or case. All have the same names, in one order.
ItemValues = dict[Run, dict[str, float | None]]


@dataclass(frozen=True)
class Measure:
    """Something to compare by: a mean over concepts or cases."""

    key: str  # of the metric of one concept or case
    mean: Metric
    item: Metric
    region: str = ""


class StillResampling(Exception):
    """The intervals are not ready: a job is still resampling one of the runs."""

    def __init__(self, job: Job) -> None:
        self.job = job


class RunSet(ABC):
    item: ClassVar[str]  # what the mean is over
    sample: ClassVar[str]  # what is resampled

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs

    @abstractmethod
    def sizes(self) -> dict[Run, int]:
        """Return how many photos or cases each run was scored on."""

    @abstractmethod
    def mismatch(self) -> str:
        """Return why the scores cannot be compared, if they cannot."""

    @property
    @abstractmethod
    def measures(self) -> dict[str, Measure]:
        """Return the measures that every run has, the headline first."""

    @abstractmethod
    def values(self, measure: Measure) -> ItemValues: ...

    @abstractmethod
    def differences(self, measure: Measure, baseline: Run) -> dict[Run, Difference]:
        """Return each run's difference from the baseline, or raise StillResampling."""

    @abstractmethod
    def notes(self, measure: Measure) -> list[str]:
        """Return what the reader must know about what is and is not counted."""

    @abstractmethod
    def disagreement_urls(self, run: Run, baseline: Run) -> dict[str, str]:
        """Return, for each concept or case, the page that shows the two runs side by side."""
