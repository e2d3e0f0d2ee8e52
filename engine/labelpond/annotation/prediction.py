"""What an annotator says about a batch of photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labelpond.arrays import load_arrays, save_arrays

GALLERY_ARRAYS = ("rows", "distances", "weights")


@dataclass(frozen=True)
class Gallery:
    """Each photo's nearest training photos, nearest first. All arrays are photos by neighbours."""

    title: str  # how nearness was measured, such as "cedd, l2"
    rows: np.ndarray  # int32, rows of the training set as it was passed to `fit`
    distances: np.ndarray  # float32
    weights: np.ndarray  # float32, each neighbour's vote; NaN where neighbours only illustrate

    def first(self, count: int) -> "Gallery":
        """A copy with only the nearest `count`, so that the rest can be freed."""
        arrays = (getattr(self, name)[:, :count].copy() for name in GALLERY_ARRAYS)
        return Gallery(self.title, *arrays)


@dataclass(frozen=True)
class Prediction:
    concepts: tuple[str, ...]
    scores: np.ndarray  # float32, photos by concepts; higher is likelier
    decided: np.ndarray  # bool, photos by concepts: the tags given
    galleries: tuple[Gallery, ...] = ()

    def tags_of(self, row: int) -> list[str]:
        """One photo's tags, the likeliest first."""
        columns = np.flatnonzero(self.decided[row])
        ranked = columns[np.argsort(-self.scores[row, columns], kind="stable")]
        return [self.concepts[column] for column in ranked]

    def renamed(self, concepts: Sequence[str]) -> "Prediction":
        """Give each column a new name. Those that share one are merged, by their highest score."""
        columns = {name: column for column, name in enumerate(dict.fromkeys(concepts))}
        if len(columns) == len(concepts):
            return replace(self, concepts=tuple(concepts))
        targets = np.array([columns[name] for name in concepts])
        order = np.argsort(targets, kind="stable")
        starts = targets[order].searchsorted(np.arange(len(columns)))
        scores = np.fmax.reduceat(self.scores[:, order], starts, axis=1)
        decided = np.logical_or.reduceat(self.decided[:, order], starts, axis=1)
        return replace(self, concepts=tuple(columns), scores=scores, decided=decided)

    @classmethod
    def concatenate(cls, parts: Sequence["Prediction"]) -> "Prediction":
        def joined(items: Sequence[object], name: str) -> np.ndarray:
            return np.concatenate([getattr(item, name) for item in items])

        galleries = tuple(
            Gallery(pieces[0].title, *(joined(pieces, name) for name in GALLERY_ARRAYS))
            for pieces in zip(*(part.galleries for part in parts), strict=True)
        )
        return cls(parts[0].concepts, joined(parts, "scores"), joined(parts, "decided"), galleries)

    def save(self, path: Path) -> None:
        arrays = {"scores": self.scores, "decided": self.decided}
        for index, gallery in enumerate(self.galleries):
            arrays |= {f"{index}.{name}": getattr(gallery, name) for name in GALLERY_ARRAYS}
        titles = [gallery.title for gallery in self.galleries]
        save_arrays(path, arrays, {"concepts": self.concepts, "galleries": titles})

    @classmethod
    def load(cls, path: Path) -> "Prediction":
        arrays, header = load_arrays(path)
        galleries = tuple(
            Gallery(title, *(arrays[f"{index}.{name}"] for name in GALLERY_ARRAYS))
            for index, title in enumerate(header["galleries"])
        )
        return cls(tuple(header["concepts"]), arrays["scores"], arrays["decided"], galleries)
