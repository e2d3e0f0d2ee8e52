"""Metrics over patients."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean, median

from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.outcome import CaseOutcome


@dataclass(frozen=True)
class Summary:
    mean: float
    median: float
    count: int  # the cases for which the metric is defined, failed ones included


def summarise(outcomes: Iterable[CaseOutcome]) -> dict[str, dict[str, Summary]]:
    """By region, then by metric in the order of `METRICS`. A metric that no case has is absent."""
    regions: dict[str, list[dict[str, float | None]]] = defaultdict(list)
    for outcome in outcomes:
        for region, scores in outcome.metrics.items():
            regions[region].append(scores)
    return {region: _summarise_region(cases) for region, cases in regions.items()}


def _summarise_region(cases: list[dict[str, float | None]]) -> dict[str, Summary]:
    return {
        key: Summary(fmean(values), median(values), len(values))
        for key in METRICS
        if (values := [value for case in cases if (value := case.get(key)) is not None])
    }
