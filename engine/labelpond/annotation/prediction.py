"""What an annotator says about a batch of photos."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from labelpond.annotation.blocks import blocks
from labelpond.arrays import Arrays, load_arrays, release_pages, save_stacked

GALLERY_ARRAYS = ("rows", "distances", "weights")
# With more photos than this, and fewer concepts, a file keeps each concept's scores together. A
# page can then read one concept, or a few photos, without touching the whole file.
MOST_PHOTOS_SAVED_BY_ROW = 20_000
MATRICES = ("scores", "decided")
BY_PHOTO, BY_CONCEPT = 1, 2  # the versions of the file


@dataclass(frozen=True)
class Gallery:
    """Each photo's nearest training photos, nearest first. All arrays are photos by neighbours."""

    title: str  # how nearness was measured, such as "cedd, l2"
    rows: np.ndarray  # int32, rows of the training set as it was passed to `fit`
    distances: np.ndarray  # float32
    weights: np.ndarray  # float32, each neighbour's vote; NaN where neighbours only illustrate

    def first(self, count: int) -> "Gallery":
        """Return a copy with only the nearest `count`, so that the rest can be freed."""
        arrays = (getattr(self, name)[:, :count].copy() for name in GALLERY_ARRAYS)
        return Gallery(self.title, *arrays)


@dataclass(frozen=True)
class Prediction:
    """A loaded prediction may be larger than memory, so go through it by `parts`."""

    concepts: tuple[str, ...]
    scores: np.ndarray  # float32, photos by concepts; higher is likelier
    decided: np.ndarray  # bool, photos by concepts: the tags given
    galleries: tuple[Gallery, ...] = ()

    def tags_of(self, row: int) -> list[str]:
        """Return one photo's tags, the likeliest first."""
        columns = np.flatnonzero(self.decided[row])
        ranked = columns[np.argsort(-self.scores[row, columns], kind="stable")]
        return [self.concepts[column] for column in ranked]

    def take(self, rows: np.ndarray | slice) -> "Prediction":
        galleries = tuple(
            Gallery(each.title, *(getattr(each, name)[rows] for name in GALLERY_ARRAYS))
            for each in self.galleries
        )
        return Prediction(self.concepts, self.scores[rows], self.decided[rows], galleries)

    def parts(self, rows: np.ndarray | None = None) -> Iterator["Prediction"]:
        """Yield these rows, or all, a block at a time. There is always at least one part."""
        for block in blocks(len(self.scores if rows is None else rows), len(self.concepts)):
            yield self.take(block if rows is None else rows[block])
            release_pages(self.scores)

    def of_columns(self, columns: slice, rows: np.ndarray) -> "Prediction":
        """Copy some concepts of these rows, with each concept's values together in memory."""
        concepts = self.concepts[columns]
        scores = np.empty((len(rows), len(concepts)), self.scores.dtype, order="F")
        decided = np.empty(scores.shape, bool, order="F")
        for block in blocks(len(rows), len(self.concepts)):
            scores[block] = self.scores[rows[block], columns]
            decided[block] = self.decided[rows[block], columns]
            release_pages(self.scores)
        return Prediction(concepts, scores, decided)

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
        self.save_parts(path, [self], len(self.scores))

    @staticmethod
    def save_parts(path: Path, parts: Iterable["Prediction"], photos: int) -> None:
        """Save what `concatenate` would give, for that many photos, without holding it."""
        first = next(parts := iter(parts))
        titles = [each.title for each in first.galleries]
        by_concept = photos > max(MOST_PHOTOS_SAVED_BY_ROW, len(first.concepts))
        arrays = (part._arrays() for part in chain([first], parts))
        version = BY_CONCEPT if by_concept else BY_PHOTO
        header = {"version": version, "concepts": first.concepts, "galleries": titles}
        save_stacked(path, arrays, photos, header, MATRICES if by_concept else ())

    def _arrays(self) -> Arrays:
        arrays = {"scores": self.scores, "decided": self.decided}
        for index, gallery in enumerate(self.galleries):
            arrays |= {f"{index}.{name}": getattr(gallery, name) for name in GALLERY_ARRAYS}
        return arrays

    @classmethod
    def load(cls, path: Path) -> "Prediction":
        arrays, header = load_arrays(path, BY_CONCEPT)
        galleries = tuple(
            Gallery(title, *(arrays[f"{index}.{name}"] for name in GALLERY_ARRAYS))
            for index, title in enumerate(header["galleries"])
        )
        by_concept = header.get("version") == BY_CONCEPT
        scores, decided = (arrays[name].T if by_concept else arrays[name] for name in MATRICES)
        return cls(tuple(header["concepts"]), scores, decided, galleries)
