"""A dataset's photos and labels, in the form that runs and pages read."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from labelpond.annotation.labels import Answer, Labels, Split
from labelpond_web.datasets.truth.cells import Source
from labelpond_web.datasets.truth.sorted_map import SortedMap
from labelpond_web.datasets.truth.vocabulary import Vocabulary

LED_BY_A_MODEL = (Source.ACCEPTED, Source.TAUGHT)


@dataclass(frozen=True, eq=False)
class PhotoLabels:
    photo_ids: np.ndarray  # int64, one for each row of the labels
    labels: Labels
    sources: sparse.csr_array  # a `Source` for each cell of `labels.stated`; defaults are imports'
    vocabulary: Vocabulary

    @property
    def concept_ids(self) -> list[int]:
        return self.vocabulary.ids

    def column_of(self, concept_id: int) -> int | None:
        """A merged concept has its target's column, and a dropped one has none."""
        is_in_use = self.vocabulary.is_in_use(concept_id)
        return int(self.vocabulary.columns[concept_id]) if is_in_use else None

    def rows_of(self, photo_ids: ArrayLike) -> np.ndarray:
        """Give the row of each of these photos, or -1 for one that is not here."""
        return self._row_numbers.get(photo_ids).astype(np.int64) - 1

    @cached_property
    def _row_numbers(self) -> SortedMap:
        return SortedMap.of(self.photo_ids, np.arange(1, len(self.photo_ids) + 1))

    @cached_property
    def concept_counts(self) -> list[tuple[str, int, int]]:
        return concept_counts(self.labels)

    @cached_property
    def impartial_labels(self) -> Labels:
        """Return the labels that a run may be scored on.

        An answer that a model proposed, or asked for, is left out unless it corrects an import:
        otherwise the concept would be scored only where a model had looked.
        """
        labels = self.labels
        is_led = np.isin(self.sources.data, LED_BY_A_MODEL)
        if not is_led.any():
            return labels
        cells = labels.stated.tocoo()
        was_unknown = labels.defaults[labels.default_rows[cells.row], cells.col] == Answer.UNKNOWN
        stated = labels.stated.copy()
        stated.data[is_led & was_unknown] = Answer.UNKNOWN
        return replace(labels, stated=stated)

    def led_by_a_model(self) -> np.ndarray:
        """Say for each photo whether a model proposed or asked for all the answers that it has."""
        labels, rows = self.labels, self.sources.tocoo().row
        is_led = np.isin(self.sources.data, LED_BY_A_MODEL)
        led, others = (np.bincount(rows[each], minlength=len(labels)) for each in (is_led, ~is_led))
        is_in_a_table = (labels.defaults == Answer.NO).any(axis=1)[labels.default_rows]
        return (led > 0) & (others == 0) & ~is_in_a_table


def concept_counts(labels: Labels) -> list[tuple[str, int, int]]:
    """Give each concept with the numbers of its training and its test photos."""
    yes = labels.yes
    sides = np.repeat(labels.split, np.diff(yes.indptr))
    train, test = (
        np.bincount(yes.indices[sides == side], minlength=yes.shape[1]).tolist()
        for side in (Split.TRAIN, Split.TEST)
    )
    return list(zip(labels.concepts, train, test, strict=True))
