"""Segmentation runs, case by case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

from labelpond.comparison import Difference, compare_cases
from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.outcome import Scores
from labelpond.segmentation.patients import patient_of
from labelpond_web.comparisons.scoring.base import ItemValues, Measure, RunSet
from labelpond_web.results.notes import case_notes
from labelpond_web.runs.models import Run
from labelpond_web.ui.tags import counted


@dataclass(frozen=True)
class ScoredCase:
    name: str
    result_id: int
    url: str
    reference: str  # the key of the mask that it was scored against
    scores: Scores
    failed: bool
    notes: list[str]
    contrast: str  # the scan on whose grid it was scored

    def value(self, measure: Measure) -> float | None:
        return self.scores.get(measure.region, {}).get(measure.key)


def scored_cases(run: Run) -> dict[int, ScoredCase]:
    """Return a finished run's cases that have a reference, by their ids and in that order."""
    return _scored_cases(run, run.job.finished, run.cases.count())


@lru_cache(maxsize=64)
def _scored_cases(run: Run, finished: datetime, count: int) -> dict[int, ScoredCase]:
    """Read the cases once.

    `finished` and `count` are in the key because a retry changes the one, and deleting a patient
    the other.
    """
    results = run.cases.exclude(reference__mask="").select_related("reference__case")
    return {
        each.reference.case_id: ScoredCase(
            str(each),
            each.pk,
            each.get_absolute_url(),
            each.reference.mask,
            each.outcome.metrics,
            bool(each.outcome.error),
            each.outcome.notes,
            each.outcome.main_contrast,
        )
        for each in results.order_by("reference__case_id")
    }


class ScanRunSet(RunSet):
    item, sample = "case", "cases"

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        self.cases = {run: scored_cases(run) for run in runs}

    def sizes(self) -> dict[Run, int]:
        return {run: len(cases) for run, cases in self.cases.items()}

    def mismatch(self) -> str:
        if len(set(map(tuple, self.cases.values()))) > 1:
            return "These runs were scored on different cases."
        if len({tuple(c.reference for c in cases.values()) for cases in self.cases.values()}) > 1:
            return "These runs were scored against different reference masks."
        if region := self._redefined_region():
            return f"These runs were scored with different definitions of “{region}”."
        return ""

    def _redefined_region(self) -> str:
        seen: dict[tuple[object, ...], object] = {}
        for run, cases in self.cases.items():
            for key, definition in _definitions(run, cases):
                if seen.setdefault(key, definition) != definition:
                    return str(key[0])
        return ""

    @property
    def _tolerances_differ(self) -> bool:
        return len({run.scoring.tolerance_mm for run in self.runs}) > 1

    @cached_property
    def measures(self) -> dict[str, Measure]:
        first, *others = (_defined(cases) for cases in self.cases.values())
        shared = [pair for pair in first if all(pair in each for each in others)]
        if self._tolerances_differ:
            shared = [(region, key) for region, key in shared if key != "surface_dice"]
        regions = list(dict.fromkeys(region for region, _ in shared if (region, "dice") in shared))
        return {
            f"{key}:{region}": _measure(key, region)
            for region in regions
            for key, metric in METRICS.items()
            if (region, key) in shared and metric.higher_is_better is not None
        }

    def values(self, measure: Measure) -> ItemValues:
        return {
            run: {case.name: case.value(measure) for case in cases.values()}
            for run, cases in self.cases.items()
        }

    def differences(self, measure: Measure, baseline: Run) -> dict[Run, Difference]:
        values = {run: list(each.values()) for run, each in self.values(measure).items()}
        patients = [patient_of(case.name) for case in self.cases[baseline].values()]
        return compare_cases(values, baseline, patients=patients)

    def notes(self, measure: Measure) -> list[str]:
        notes = []
        if self._tolerances_differ:
            notes.append("The runs' surface tolerances differ, so surface Dice is not compared.")
        for run, cases in self.cases.items():
            if own := case_notes(case.notes for case in cases.values()):
                notes.append(f"{run}: {' '.join(own)}")
            of_all = f"of {counted(len(cases), 'cases')}"
            if failed := sum(case.failed for case in cases.values()):
                notes.append(f"{run} has no mask for {failed:,} {of_all}, which count as misses.")
            if undefined := sum(case.value(measure) is None for case in cases.values()):
                notes.append(
                    f"{measure.item.title} is undefined for {run} on {undefined:,} {of_all}, "
                    "which its mean and its differences leave out."
                )
        return notes

    def disagreement_urls(self, run: Run, baseline: Run) -> dict[str, str]:
        against = self.cases[baseline]
        return {
            case.name: f"{case.url}?against={against[case_id].result_id}"
            for case_id, case in self.cases[run].items()
        }


def _definitions(
    run: Run, cases: dict[int, ScoredCase]
) -> Iterator[tuple[tuple[object, ...], object]]:
    """Yield what each region was taken to be, under keys that begin with its name.

    Earlier releases did not record regions, but a reference's volume shows a change too.
    """
    schema = run.version.schema
    for region in schema.regions:
        if region.name in run.regions:
            values = schema.values_of(region)
            yield (region.name,), "all" if values >= schema.values else values
    for case_id, case in cases.items():
        for name, scores in case.scores.items():
            if not case.failed and (ml := scores.get("reference_ml")) is not None:
                yield (name, case_id, case.contrast), round(ml, 3)


def _defined(cases: dict[int, ScoredCase]) -> dict[tuple[str, str], None]:
    """Return the regions and metrics that some case has, as an ordered set."""
    return dict.fromkeys(
        (region, key)
        for case in cases.values()
        for region, scores in case.scores.items()
        for key, value in scores.items()
        if value is not None
    )


def _measure(key: str, region: str) -> Measure:
    named = METRICS[key].of(region)
    return Measure(key, named, named, region)
