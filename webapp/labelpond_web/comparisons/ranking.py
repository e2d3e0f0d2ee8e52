"""Ranking a sweep's runs by something other than the score that they will be reported by."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, mode

from labelpond.measures import Metric
from labelpond_web.comparisons.scoring.scans import ScoredCase, scored_cases
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.runs.engines import ENGINES
from labelpond_web.runs.models import Run, main_region

RunScores = dict[Run, float | None]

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
    validation: RunScores  # of finished runs, like `test`
    test: RunScores
    explanation: str

    def ranks(self) -> dict[Run, int]:
        """Return each run's rank, the best first. Equal scores share a rank."""
        known = {run: score for run, score in self.validation.items() if score is not None}
        scores = sorted(known.values(), reverse=bool(self.validation_metric.higher_is_better))
        ranks = {run: 1 + scores.index(score) for run, score in known.items()}
        return dict(sorted(ranks.items(), key=lambda pair: pair[1]))


def rank(dataset: Dataset, runs: Sequence[Run]) -> SweepRanking:
    key, metric = next(iter(ENGINES[dataset.kind].metrics.items()))
    done = [run for run in runs if run.job.is_done]
    if dataset.kind == Kind.SCANS and done:
        return _rank_by_halves(done, key, metric)
    validation = {run: run.validation.get(key) for run in done}
    test = {run: run.metrics.get(key) for run in done}
    explanation = BY_VALIDATION
    if None in validation.values():
        explanation += UNRANKED
    return _titled(metric, validation, test, explanation)


def _rank_by_halves(runs: Sequence[Run], key: str, metric: Metric) -> SweepRanking:
    """Rank in the commonest main region. A run that did not score it gets no rank."""
    region = mode(main_region(run) for run in runs)
    cases = {run: list(scored_cases(run).values()) for run in runs}
    validation = {run: _mean(each[0::2], region, key) for run, each in cases.items()}
    test = {run: _mean(each[1::2], region, key) for run, each in cases.items()}
    return _titled(metric.of(region), validation, test, BY_HALVES)


def _titled(metric: Metric, validation: RunScores, test: RunScores, why: str) -> SweepRanking:
    return SweepRanking(
        replace(metric, title=f"Validation {metric.title}"),
        replace(metric, title=f"Test {metric.title}"),
        validation,
        test,
        why.format(metric.title),
    )


def _mean(cases: Sequence[ScoredCase], region: str, key: str) -> float | None:
    values = (case.scores.get(region, {}).get(key) for case in cases)
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
