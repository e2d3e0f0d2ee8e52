"""A model's three sets of trees at work on one case."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from labelpond.progress import Progress
from labelpond.segmentation.filters import read_at
from labelpond.segmentation.methods.trained.appearance import appearance_maps, for_locating
from labelpond.segmentation.methods.trained.context import context_of
from labelpond.segmentation.methods.trained.examples import between_lattice, features_on, lattice
from labelpond.segmentation.methods.trained.method import Trained
from labelpond.segmentation.methods.trained.outline import classes_within, outline
from labelpond.segmentation.methods.trained.parts import PartMaps
from labelpond.segmentation.methods.trained.trees import Trees
from labelpond.segmentation.methods.trained.view import WorkingCase

POINTS_AT_ONCE = 50_000

# From points on the working grid, one a row, to their features.
Features = Callable[[np.ndarray], np.ndarray]


class CasePrediction:
    def __init__(
        self, view: WorkingCase, trees: Mapping[str, Trees], seed: int, progress: Progress
    ) -> None:
        """Locate the lesions. The outliner's first answer then corrects the context."""
        self.view, self.trees, self.seed, self.progress = view, trees, seed, progress
        self.maps = appearance_maps(view, seed)
        searched, spacing_mm = view.cover > 0, view.grid.spacing_mm
        coarse = lattice(searched, spacing_mm)
        first = trees["locator"].predict(features_on(coarse, for_locating(self.maps)))[:, 0]
        self.located = between_lattice(first, searched, spacing_mm)
        self.context = context_of(self.located, view.scores, searched, spacing_mm, seed)
        second, points = np.zeros_like(first), np.argwhere(coarse & self.context.plausible)
        answers = self._judge("outliner", self._in_context, points)
        second[self.context.plausible[coarse]] = answers[:, 0]
        corrected = between_lattice(second, searched, spacing_mm)
        self.context = context_of(corrected, view.scores, searched, spacing_mm, seed)

    def outline(self, method: Trained) -> tuple[np.ndarray, np.ndarray]:
        """Return the mask and its probability, on `view.searched`."""
        judge = partial(self._judge, "outliner", self._in_context)
        return outline(self.view, judge, self.context.plausible, self.located, method)

    def classes(self, mask: np.ndarray, reads_parts: bool) -> np.ndarray:
        """Return the number of the likeliest class for each voxel of a mask that is not empty."""
        features: Features = self._in_context
        if reads_parts:
            features = partial(self._with_parts, PartMaps.of(self.view, mask, self.seed))
        return classes_within(self.view, partial(self._judge, "labeller", features), mask)

    def _in_context(self, points: np.ndarray) -> np.ndarray:
        sharp = self.view.sharp_scores(points)
        return self.context.features(read_at(self.maps, points), sharp, points)

    def _with_parts(self, parts: PartMaps, points: np.ndarray) -> np.ndarray:
        sharp = self.view.sharp_scores(points)
        return np.hstack([read_at(self.maps, points), sharp, parts.at(points)], dtype=np.float32)

    def _judge(self, name: str, features: Features, points: np.ndarray) -> np.ndarray:
        self.progress(0.6)
        chunks = np.array_split(points, len(points) // POINTS_AT_ONCE + 1)
        return np.concatenate([self.trees[name].predict(features(chunk)) for chunk in chunks])
