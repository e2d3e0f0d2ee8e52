"""Concepts that were asked about on nearly the same photos, and so can share one regression."""

from dataclasses import dataclass

import numpy as np

from labelpond.annotation.metrics.answer_key import AnswerKey

# Each concept has answers for this share of its group's photos. The rest are given neutral values.
LEAST_ANSWERED = 0.9


@dataclass(frozen=True)
class ConceptGroup:
    rows: np.ndarray | slice  # the photos that have an answer for any of the concepts
    columns: np.ndarray | slice


def concept_groups(key: AnswerKey) -> list[ConceptGroup]:
    """Group the concepts, with the most answered first. One with no answer is in no group."""
    if key.is_complete:
        return [ConceptGroup(slice(None), slice(None))]
    counts = key.counts
    groups: list[tuple[np.ndarray, list[int]]] = []
    for column in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
        asked = ~key.unknown[:, column]
        for photos, columns in groups:
            if counts[column] >= LEAST_ANSWERED * np.count_nonzero(photos | asked):
                photos |= asked
                columns.append(column)
                break
        else:
            groups.append((asked, [column]))
    return [ConceptGroup(np.flatnonzero(photos), np.array(columns)) for photos, columns in groups]
