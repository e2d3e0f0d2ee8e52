"""Ranking a sweep's runs by something other than the score that they will be reported by."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from labelpond.measures import Metric
from labelpond_web.comparisons.scoring.scans import ScoredCase, scored_cases
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.runs.engines import ENGINES
from labelpond_web.runs.models import Run

BY_VALIDATION = (
    "Runs are ranked by validation {0}, measured out of sample on the training data. "
    "Choosing by test {0} would flatter the winner."
)
UNRANKED = (
    " A method that learns nothing from the training photos has no validation score, "
    "and is listed without a rank."
)
BY_HALVES = (
    "Not every method here has a validation score, so every second case is set aside to rank "
    "them all. Test {0} is measured on the other cases: it is the figure to report."
)


@dataclass(frozen=True)
class SweepRanking:
    validation_metric: Metric
    test_metric: Metric
    validation: dict[Run, float | None]  # of finished runs, like `test`
    test: dict[Run, float | None]
    explanation: str

    def ranks(self) -> dict[Run, int]:
        """The best first. Equal scores share a rank."""
        known = {run: score for run, score in self.validation.items() if score is not None}
        scores = sorted(known.values(), reverse=bool(self.validation_metric.higher_is_better))
        ranks = {run: 1 + scores.index(score) for run, score in known.items()}
        return dict(sorted(ranks.items(), key=lambda pair: pair[1]))


def rank(dataset: Dataset, runs: Sequence[Run]) -> SweepRanking:
    key, metric = next(iter(ENGINES[dataset.kind].metrics.items()))
    done = [run for run in runs if run.job.is_done]
    validation = {run: run.validation.get(key) for run in done}
    test = {run: run.metrics.get(key) for run in done}
    explanation = BY_VALIDATION
    if None in validation.values() and dataset.kind == Kind.PHOTOS:
        explanation += UNRANKED
    elif None in validation.values():
        cases = {run: list(scored_cases(run).values()) for run in done}
        validation = {run: _mean(each[0::2], key) for run, each in cases.items()}
        test = {run: _mean(each[1::2], key) for run, each in cases.items()}
        explanation = BY_HALVES
    titled = (replace(metric, title=f"{part} {metric.title}") for part in ("Validation", "Test"))
    validation_metric, test_metric = titled
    explanation = explanation.format(metric.title)
    return SweepRanking(validation_metric, test_metric, validation, test, explanation)


def _mean(cases: Sequence[ScoredCase], key: str) -> float | None:
    """In each case's main region."""
    values = (next(iter(case.scores.values()), {}).get(key) for case in cases)
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
