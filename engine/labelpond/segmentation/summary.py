"""Metrics over patients."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.outcome import CaseOutcome

RESAMPLES = 2000
VOLUMES = ("volume_ml", "reference_ml")


@dataclass(frozen=True)
class Summary:
    mean: float
    median: float
    low: float | None  # the mean's 95% percentile bootstrap interval, which one case cannot give
    high: float | None
    count: int  # the cases for which the metric is defined, failed ones included

    @classmethod
    def of(cls, values: list[float]) -> "Summary":
        ordered = np.sort(values)  # so that the order of cases cannot move the interval
        low, high = None, None
        if len(values) > 1:
            low, high = np.percentile(
                _resampled_shares(len(values)) @ ordered, [2.5, 97.5]
            ).tolist()
        return cls(float(ordered.mean()), float(np.median(ordered)), low, high, len(values))


def summarise(outcomes: Iterable[CaseOutcome]) -> dict[str, dict[str, Summary]]:
    """By region, then by metric in the order of `METRICS`. A metric that no case has is absent."""
    regions: dict[str, list[dict[str, float | None]]] = defaultdict(list)
    for outcome in outcomes:
        for region, scores in outcome.metrics.items():
            regions[region].append(scores)
    return {region: _summarise_region(cases) for region, cases in regions.items()}


def _summarise_region(cases: list[dict[str, float | None]]) -> dict[str, Summary]:
    # The two volumes are read side by side, so they are averaged over the same cases.
    paired = [case for case in cases if all(case.get(key) is not None for key in VOLUMES)]
    summaries = {}
    for key in METRICS:
        counted = paired if paired and key in VOLUMES else cases
        if values := [value for case in counted if (value := case.get(key)) is not None]:
            summaries[key] = Summary.of(values)
    return summaries


@lru_cache(maxsize=4)
def _resampled_shares(count: int) -> np.ndarray:
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES) / count
