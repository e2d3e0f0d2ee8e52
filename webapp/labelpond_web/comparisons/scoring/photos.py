"""Annotation runs, concept by concept."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property, lru_cache
from urllib.parse import quote

import numpy as np
from django.urls import reverse

from labelpond.annotation.metrics import CONCEPT_METRICS, METRICS
from labelpond.annotation.spelling import folded
from labelpond.comparison import Difference
from labelpond.comparison.photos import compare_resampled
from labelpond_web.comparisons.resampling import resampled
from labelpond_web.comparisons.scoring.base import ItemValues, Measure, RunSet
from labelpond_web.comparisons.scoring.tested import Tested
from labelpond_web.results.notes import photo_notes
from labelpond_web.runs.models import Run

# The metrics that the engine can resample, by the key of their mean.
MEANS = {"map": "ap", "f_macro": "f"}


class PhotoRunSet(RunSet):
    item, sample = "concept", "photos"

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        self.tested = {run: Tested(run) for run in runs}
        self.first = self.tested[runs[0]]

    @cached_property
    def shared(self) -> dict[str, str]:
        """Map the folded name of each concept that every run predicts to its name."""
        keys = set.intersection(*(set(each.columns) for each in self.tested.values()))
        names = self.first.prediction.concepts
        return {key: names[column] for key, column in self.first.columns.items() if key in keys}

    @cached_property
    def support(self) -> dict[str, int]:
        """Return how many test photos have each shared concept, for those that any has."""
        return {self.shared[key]: n for key, n in self.first.support.items() if key in self.shared}

    def sizes(self) -> dict[Run, int]:
        return {run: len(each.rows) for run, each in self.tested.items()}

    def mismatch(self) -> str:
        if not all(np.array_equal(e.photo_ids, self.first.photo_ids) for e in self.tested.values()):
            return "These runs were scored on different test photos."
        first, *others = {run.version_id: each for run, each in self.tested.items()}.values()
        names = tuple(self.shared.values())
        if not all(np.array_equal(each.tags(names), first.tags(names)) for each in others):
            return "These runs were scored against different labels."
        return ""

    @property
    def measures(self) -> dict[str, Measure]:
        means = MEANS if self.support else {}
        return {mean: Measure(k, METRICS[mean], CONCEPT_METRICS[k]) for mean, k in means.items()}

    def values(self, measure: Measure) -> ItemValues:
        return {
            run: {name: each.metrics[key][measure.key] for key, name in self._counted.items()}
            for run, each in self.tested.items()
        }

    def differences(self, measure: Measure, baseline: Run) -> dict[Run, Difference]:
        keys = tuple((run.pk, run.job.created) for run in self.runs)
        by_id = _remembered(keys, measure.key, self.runs.index(baseline))
        return {run: by_id[run.pk] for run in self.runs if run != baseline}

    def work_out_differences(self, metric: str, baseline: Run) -> dict[Run, Difference]:
        every = resampled(list(self.tested.values()), metric)
        counted = {
            run: values[[each.columns[key] for key in self._counted]]
            for (run, each), values in zip(self.tested.items(), every, strict=True)
        }
        tags = self.first.tags(tuple(self.support))
        return compare_resampled(counted, tags, self.first.groups, baseline)

    def notes(self, measure: Measure) -> list[str]:
        own = {run: " ".join(photo_notes(run.annotation)) for run in self.runs}
        notes = [f"{run}: {text}" for run, text in own.items() if text]
        if any(len(each.support) > len(self.support) for each in self.tested.values()):
            notes.append(
                f"The runs predict different concepts, so {measure.mean.title} here covers only "
                f"the {len(self.support):,} that they share, and differs from their own pages'."
            )
        return notes

    def disagreement_urls(self, run: Run, baseline: Run) -> dict[str, str]:
        start = f"{disagreements_url(run, baseline)}&concept="
        return {name: start + quote(name) for name in self.support}

    @cached_property
    def _counted(self) -> dict[str, str]:
        return {folded(name): name for name in self.support}


@lru_cache(maxsize=32)
def _remembered(
    keys: tuple[tuple[int, datetime], ...], metric: str, baseline_place: int
) -> dict[int, Difference]:
    """Compare runs once, since grouping a large test set's duplicates takes seconds.

    Each run's id comes with the time of its job, because a restored backup may reuse an id.
    """
    runs = [Run.objects.get(pk=pk) for pk, _ in keys]
    differences = PhotoRunSet(runs).work_out_differences(metric, runs[baseline_place])
    return {run.pk: difference for run, difference in differences.items()}


def disagreements_url(run: Run, baseline: Run) -> str:
    return f"{reverse('disagreements', args=[run.pk])}?against={baseline.pk}"
