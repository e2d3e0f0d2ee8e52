"""Metrics over cases, with intervals that resample the patients."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from labelpond.bootstrap import mean_interval, number_groups
from labelpond.measures import Metric
from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.patients import patient_of

RESAMPLES = 2000
VOLUMES = ("volume_ml", "reference_ml")

PatientScores = tuple[str, dict[str, float | None]]  # one case's patient, and its metrics


@dataclass(frozen=True)
class Summary:
    mean: float
    median: float
    low: float | None  # the mean's 95% interval, or None if there are too few patients for one
    high: float | None
    count: int  # the cases for which the metric is defined, failed ones included


def summarise(outcomes: Iterable[CaseOutcome]) -> dict[str, dict[str, Summary]]:
    """Summarise the cases by region, then by metric in the order of `METRICS`.

    A metric that no case has is absent.
    """
    regions: dict[str, list[PatientScores]] = defaultdict(list)
    for outcome in outcomes:
        patient = patient_of(outcome.case)
        for region, scores in outcome.metrics.items():
            regions[region].append((patient, scores))
    return {region: _summarise_region(cases) for region, cases in regions.items()}


def _summarise_region(cases: list[PatientScores]) -> dict[str, Summary]:
    # The two volumes are read side by side, so they are averaged over the same cases.
    paired = [case for case in cases if all(case[1].get(key) is not None for key in VOLUMES)]
    summaries = {}
    for key, metric in METRICS.items():
        counted = paired if paired and key in VOLUMES else cases
        known = [(v, patient) for patient, scores in counted if (v := scores.get(key)) is not None]
        if known:
            summaries[key] = _summarise_metric(known, metric)
    return summaries


def _summarise_metric(known: list[tuple[float, str]], metric: Metric) -> Summary:
    ordered, patients = zip(*sorted(known), strict=True)  # so that the cases' order has no effect
    values, low, high = np.array(ordered), None, None
    if interval := mean_interval(values, number_groups(patients), RESAMPLES):
        # A symmetric interval can reach past what the metric can be.
        low = max(interval.low, 0.0) if values[0] >= 0 else interval.low
        high = min(interval.high, 1.0) if metric.is_share else interval.high
    return Summary(float(values.mean()), float(np.median(values)), low, high, len(values))
