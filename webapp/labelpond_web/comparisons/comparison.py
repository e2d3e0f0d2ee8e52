"""Comparing finished runs of one dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from labelpond.comparison import Difference, verdict
from labelpond.errors import InputError
from labelpond_web.comparisons.scoring.base import ItemValues, Lineup, Measure, StillResampling
from labelpond_web.comparisons.scoring.photos import PhotoLineup
from labelpond_web.comparisons.scoring.scans import ScanLineup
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
    lineup: Lineup
    baseline: Run
    measure: Measure
    values: ItemValues
    differences: dict[Run, Difference]  # empty while `waiting_for` a job
    waiting_for: Job | None

    @property
    def others(self) -> list[Run]:
        return [run for run in self.lineup.runs if run != self.baseline]

    @property
    def verdict(self) -> str:
        return verdict(self.differences, self.baseline, self.measure.mean, self.lineup.sample)

    @property
    def notes(self) -> list[str]:
        notes = self.lineup.notes(self.measure)
        if len({run.version_id for run in self.lineup.runs}) > 1:
            notes.append(
                "The runs used different versions of the data. "
                f"Those agree on the test {self.lineup.sample}, and on the labels that count here."
            )
        return notes

    def mean(self, run: Run) -> float | None:
        known = [value for value in self.values[run].values() if value is not None]
        return fmean(known) if known else None

    def gaps(self, run: Run) -> dict[str, float]:
        """Its difference from the baseline, on each concept or case where both are defined."""
        pairs = zip(self.values[run].items(), self.values[self.baseline].values(), strict=True)
        return {name: v - base for (name, v), base in pairs if v is not None and base is not None}

    def gain(self, difference: float | None) -> float:
        """Positive if this difference is for the better."""
        return (difference or 0) * (1 if self.measure.mean.higher_is_better else -1)


def compare(runs: Sequence[Run], baseline: Run | None = None, measure: str = "") -> Comparison:
    """By default, against the first run and by the headline metric. Raises Mismatch."""
    check_comparable(runs)
    lineup = (PhotoLineup if runs[0].dataset.kind == Kind.PHOTOS else ScanLineup)(runs)
    if unscored := [run for run, size in lineup.sizes().items() if not size]:
        raise InputError(f"{unscored[0]} was scored on no labelled {lineup.sample}.")
    if reason := lineup.mismatch():
        raise Mismatch(reason, lineup.sizes())
    chosen, baseline = _chosen(lineup, measure), baseline or runs[0]
    try:
        differences, job = lineup.differences(chosen, baseline), None
    except StillResampling as waiting:
        differences, job = {}, waiting.job
    return Comparison(lineup, baseline, chosen, lineup.values(chosen), differences, job)


def check_comparable(runs: Sequence[Run]) -> None:
    if not 2 <= len(set(runs)) <= MOST_RUNS:
        raise InputError(f"Select 2 to {MOST_RUNS} runs to compare.")
    if len({run.dataset_id for run in runs}) > 1:
        raise InputError("Only runs on one dataset can be compared.")
    if unfinished := [run for run in runs if not run.job.is_done]:
        raise InputError(f"{unfinished[0]} has not finished.")


def _chosen(lineup: Lineup, key: str) -> Measure:
    measures = lineup.measures
    if not measures:
        shared = "concept of the test photos" if lineup.item == "concept" else "region"
        raise InputError(f"There is no {shared} that all of these runs predict.")
    if key and key not in measures:
        raise InputError(f"Unknown measure {key!r}. Choose from: {', '.join(measures)}.")
    return measures[key or next(iter(measures))]
