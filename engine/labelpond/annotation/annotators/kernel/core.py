"""The part of a very large training set on which kernel PDA is tuned and calibrated."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from labelpond.annotation.annotators.base import Fit, Training
from labelpond.annotation.annotators.concept_groups import LEAST_ANSWERED
from labelpond.annotation.blocks import blocks

CORE_PHOTOS = 50_000
CORE_CELLS = 20_000_000  # pairs of a photo and a concept, each of which costs a fit up to 60 bytes
STAND_IN_SHARE = 0.25  # of the core's concepts


@dataclass(frozen=True)
class Core:
    rows: np.ndarray  # ascending
    columns: np.ndarray  # ascending
    stand_ins: np.ndarray  # positions in `columns`, of concepts like those that are left out

    @classmethod
    def of(cls, training: Training) -> Self | None:
        """Choose the core, or None if the whole set is small enough."""
        photos, concepts = training.tags.shape
        if photos <= CORE_PHOTOS and photos * concepts <= CORE_CELLS:
            return None
        rows = _choose_photos(training)
        parts = (training.tags[rows[part]] for part in blocks(len(rows), concepts))
        counts = np.sum([part.sum(axis=0) for part in parts], axis=0)
        # Only the core can fit a concept on just the photos that were asked about it.
        ranked = np.lexsort((-counts, is_mostly_answered(training), counts == 0))
        ranked, room = ranked[: np.count_nonzero(counts) or 1], CORE_CELLS // len(rows)
        if len(ranked) <= room:
            stand_ins = ranked[-int(np.ceil(STAND_IN_SHARE * len(ranked))) :]
            columns = np.sort(ranked)
        else:
            leading = int((1 - STAND_IN_SHARE) * room)
            spread = np.linspace(leading, len(ranked) - 1, room - leading).astype(int)
            stand_ins = ranked[spread]
            columns = np.union1d(ranked[:leading], stand_ins)
        return cls(rows, columns, columns.searchsorted(stand_ins))


def core_notes(fit: Fit) -> Iterator[str]:
    """Tell the reader of a run's figures if the fit had a core."""
    if core := fit.details.get("core"):
        yield (
            "The model learned from all the labels. As they are so many, its tuning, validation, "
            "suspect labels, missing keywords and galleries rest on "
            f"{core['photos']:,} training photos and {core['concepts']:,} concepts."
        )


def is_mostly_answered(training: Training) -> np.ndarray:
    """Tell for each concept whether it can share a regression over all the photos."""
    return training.answer_counts >= LEAST_ANSWERED * len(training.tags)


def _choose_photos(training: Training) -> np.ndarray:
    """Take the lowest hashes, which are a random sample that ignores file names.

    Photos with an answer for a concept that few were asked about go first, as a sample would lose
    most of those answers.
    """
    photos, concepts = training.tags.shape
    if photos <= CORE_PHOTOS:
        return np.arange(photos)
    is_wanted = np.zeros(photos, bool)
    if (is_scarce := training.answer_counts <= CORE_PHOTOS // 5).any():
        for rows in blocks(photos, concepts):
            is_wanted[rows] = (~training.key_of(rows, slice(None)).unknown & is_scarce).any(axis=1)
    return np.sort(np.lexsort((np.array(training.hashes, "S"), ~is_wanted))[:CORE_PHOTOS])
