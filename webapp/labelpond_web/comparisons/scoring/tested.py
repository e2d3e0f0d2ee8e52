"""An annotation run on its test photos."""

from functools import cached_property

import numpy as np

from labelpond.annotation.duplicates import group_duplicates
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.spelling import folded
from labelpond.bootstrap import number_groups
from labelpond.parallel import chunked
from labelpond_web.datasets.models import Photo
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Run

IDS_PER_QUERY = 10_000


class Tested:
    """Photos are in the order of their ids, so that two runs' lines match."""

    def __init__(self, run: Run) -> None:
        self.run, self.tagging = run, Tagging(run)
        self.prediction = self.tagging.prediction
        rows = self.tagging.test_rows
        self.rows = rows[np.argsort(self.tagging.photo_ids[rows], kind="stable")]
        self.photo_ids = self.tagging.photo_ids[self.rows]

    @cached_property
    def columns(self) -> dict[str, int]:
        """Return each concept's column by its folded name, as `metrics` and `support` are keyed."""
        return {folded(name): column for column, name in enumerate(self.prediction.concepts)}

    @cached_property
    def metrics(self) -> dict[str, dict[str, float | None]]:
        stored = self.tagging.result.concepts
        names = self.prediction.concepts
        return {key: stored.get(names[column], {}) for key, column in self.columns.items()}

    @cached_property
    def support(self) -> dict[str, int]:
        """Count the test photos of each concept that has any, by its folded name."""
        return {key: int(n) for key, each in self.metrics.items() if (n := each.get("support"))}

    @cached_property
    def groups(self) -> np.ndarray:
        """Return a number for each photo, which only its duplicates share."""
        ids, fingerprints = self.photo_ids.tolist(), dict[int, bytes]()
        for chunk in chunked(ids, IDS_PER_QUERY):
            rows = Photo.objects.filter(pk__in=chunk).values_list("pk", "fingerprint")
            fingerprints |= {pk: bytes(fingerprint) for pk, fingerprint in rows if fingerprint}
        numbers = group_duplicates(list(fingerprints.values()))
        found = dict(zip(fingerprints, numbers.tolist(), strict=True))
        return number_groups([found.get(pk, -pk) for pk in ids])

    def tags(self, concepts: tuple[str, ...]) -> np.ndarray:
        return self.tagging.answer_key(concepts, self.rows).tags

    def scores(self, key: str) -> np.ndarray:
        return self.prediction.scores[:, self.columns[key]][self.rows]

    def predicted(self) -> Prediction:
        """Return the test photos' prediction, on which unknown answers count neither way."""
        whole = self.prediction
        tested = whole.of_columns(slice(None), self.rows)
        return self.tagging.answer_key(whole.concepts, self.rows).judged(tested)
