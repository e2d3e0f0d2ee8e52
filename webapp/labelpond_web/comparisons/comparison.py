"""Comparing finished runs of one dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from labelpond.comparison import Difference, verdict
from labelpond.errors import InputError
from labelpond_web.comparisons.scoring.base import ItemValues, Measure, RunSet, StillResampling
from labelpond_web.comparisons.scoring.photos import PhotoRunSet
from labelpond_web.comparisons.scoring.scans import ScanRunSet
from labelpond_web.datasets.models import Kind
from labelpond_web.jobs.models import Job
from labelpond_web.runs.models import Run

MOST_RUNS = 50


class Mismatch(InputError):
    """The runs were scored on different data. `rescoring.on_common_part` mends that."""

    def __init__(self, reason: str, sizes: dict[Run, int]) -> None:
        super().__init__(reason)
        self.sizes = sizes


@dataclass(frozen=True)
class Comparison:
    run_set: RunSet
    baseline: Run
    measure: Measure
    values: ItemValues
    differences: dict[Run, Difference]  # empty while `waiting_for` a job
    waiting_for: Job | None

    @property
    def others(self) -> list[Run]:
        return [run for run in self.run_set.runs if run != self.baseline]

    @property
    def verdict(self) -> str:
        return verdict(self.differences, self.baseline, self.measure.mean, self.run_set.sample)

    @property
    def notes(self) -> list[str]:
        notes = self.run_set.notes(self.measure)
        if len({run.version_id for run in self.run_set.runs}) > 1:
            notes.append(
                "The runs used different versions of the data. "
                f"Those agree on the test {self.run_set.sample}, and on the labels that count here."
            )
        return notes

    def mean(self, run: Run) -> float | None:
        known = [value for value in self.values[run].values() if value is not None]
        return fmean(known) if known else None

    def gaps(self, run: Run) -> dict[str, float]:
        """Return a run's difference from the baseline, wherever both are defined."""
        pairs = zip(self.values[run].items(), self.values[self.baseline].values(), strict=True)
        return {name: v - base for (name, v), base in pairs if v is not None and base is not None}

    def gain(self, difference: float | None) -> float:
        """Return the difference with its sign turned so that positive is better."""
        return (difference or 0) * (1 if self.measure.mean.higher_is_better else -1)


def compare(runs: Sequence[Run], baseline: Run | None = None, measure: str = "") -> Comparison:
    """Compare runs, by default with the first and by the headline metric, or raise Mismatch."""
    check_comparable(runs)
    run_set = (PhotoRunSet if runs[0].dataset.kind == Kind.PHOTOS else ScanRunSet)(runs)
    if unscored := [run for run, size in run_set.sizes().items() if not size]:
        raise InputError(f"{unscored[0]} was scored on no labelled {run_set.sample}.")
    if reason := run_set.mismatch():
        raise Mismatch(reason, run_set.sizes())
    chosen, baseline = _chosen(run_set, measure), baseline or runs[0]
    try:
        differences, job = run_set.differences(chosen, baseline), None
    except StillResampling as waiting:
        differences, job = {}, waiting.job
    return Comparison(run_set, baseline, chosen, run_set.values(chosen), differences, job)


def check_comparable(runs: Sequence[Run]) -> None:
    if not 2 <= len(set(runs)) <= MOST_RUNS:
        raise InputError(f"Select 2 to {MOST_RUNS} runs to compare.")
    if len({run.dataset_id for run in runs}) > 1:
        raise InputError("Only runs on one dataset can be compared.")
    if unfinished := [run for run in runs if not run.job.is_done]:
        raise InputError(f"{unfinished[0]} has not finished.")


def _chosen(run_set: RunSet, key: str) -> Measure:
    measures = run_set.measures
    if not measures:
        shared = "concept of the test photos" if run_set.item == "concept" else "region"
        raise InputError(f"There is no {shared} that all of these runs predict.")
    if key and key not in measures:
        raise InputError(f"Unknown measure {key!r}. Choose from: {', '.join(measures)}.")
    return measures[key or next(iter(measures))]
