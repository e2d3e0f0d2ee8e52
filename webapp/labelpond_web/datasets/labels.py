"""A version's photos and labels, kept as one mapped file.

Filtering 100,000 rows of it takes a millisecond, and a new version is one new file.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labelpond.annotation.labels import Labels, Split
from labelpond.arrays import load_arrays, save_arrays

FORMAT_VERSION = 2  # version 1 had no names


@dataclass(frozen=True)
class PhotoLabels:
    photo_ids: np.ndarray  # int64, one for each row of the labels
    labels: Labels
    names: np.ndarray | None = None  # the photos' paths, as `names.packed` gives them

    def rows_of(self, photo_ids: np.ndarray) -> np.ndarray:
        """The row of each of these photos, or -1 for one that is not here."""
        if np.array_equal(photo_ids, self.photo_ids):
            return np.arange(len(photo_ids))
        order = np.argsort(self.photo_ids, kind="stable")
        places = self.photo_ids[order].searchsorted(photo_ids)
        rows = order[places.clip(max=len(order) - 1)]
        return np.where(self.photo_ids[rows] == photo_ids, rows, -1)

    def take(self, rows: np.ndarray) -> "PhotoLabels":
        return PhotoLabels(self.photo_ids[rows], self.labels.take(rows))

    def counts(self) -> dict[str, int]:
        by_split = np.bincount(self.labels.split, minlength=len(Split))
        return {
            "photos": len(self.photo_ids),
            "concepts": len(self.labels.concepts),
            "train": int(by_split[Split.TRAIN]),
            "test": int(by_split[Split.TEST]),
            "unlabelled": int(by_split[Split.UNLABELLED]),
        }

    def save(self, path: Path) -> None:
        labels = self.labels
        arrays = {"photo_ids": self.photo_ids, "tags": labels.tags, "split": labels.split}
        arrays |= {} if self.names is None else {"names": self.names}
        save_arrays(path, arrays, {"version": FORMAT_VERSION, "concepts": labels.concepts})

    @classmethod
    def load(cls, path: Path) -> "PhotoLabels":
        arrays, header = load_arrays(path)
        labels = Labels.from_tags(tuple(header["concepts"]), arrays["tags"], arrays["split"])
        return cls(arrays["photo_ids"], labels, arrays.get("names"))


def concept_counts(labels: Labels) -> list[tuple[str, int, int]]:
    """Each concept with its training and its test photos."""
    tagged = np.flatnonzero(labels.tags)
    rows, columns = np.divmod(tagged, max(1, len(labels.concepts)))
    train, test = (
        np.bincount(columns[labels.split[rows] == side], minlength=len(labels.concepts)).tolist()
        for side in (Split.TRAIN, Split.TEST)
    )
    return list(zip(labels.concepts, train, test, strict=True))
