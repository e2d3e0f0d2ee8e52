"""How many tags a run got right and wrong on each of its test photos."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from labelpond.annotation.metrics.decisions import Tally
from labelpond_web.datasets.models import Dataset
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Run


@dataclass(frozen=True)
class PhotoCounts:
    """Each array has an entry for each test photo. Unknown answers count for nothing."""

    photo_ids: np.ndarray
    hits: np.ndarray
    false_alarms: np.ndarray
    misses: np.ndarray


def tagging_runs(dataset: Dataset) -> list[Run]:
    """Give the dataset's latest finished runs, the newest first."""
    return list(dataset.runs.exclude(annotation=None).only("name", "dataset", "version")[:50])


def photo_counts(tagging: Tagging) -> PhotoCounts:
    return _photo_counts(tagging.run, tagging.result.prediction, tagging.known)


@lru_cache(maxsize=8)
def _photo_counts(run: Run, *what_it_rests_on: object) -> PhotoCounts:
    tagging = Tagging(run)
    rows, prediction = tagging.test_rows, tagging.prediction
    key = tagging.answer_key(prediction.concepts, rows)
    tally = Tally.of(key.answered(prediction.decided[rows]).T, key.tags.T)
    return PhotoCounts(
        tagging.photo_ids[rows], tally.hits, tally.given - tally.hits, tally.support - tally.hits
    )
