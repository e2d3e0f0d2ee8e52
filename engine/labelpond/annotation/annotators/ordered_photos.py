"""The training photos in an order that ignores file names, and ways to hold some out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labelpond.annotation.annotators.base import Training
from labelpond.annotation.annotators.voting import TagLists
from labelpond.annotation.distances.base import Distance
from labelpond.annotation.metrics.answer_key import AnswerKey
from labelpond.annotation.neighbours import Neighbours, nearest
from labelpond.annotation.suspects import EVIDENCE, Suspects, find_suspects
from labelpond.arrays import prefixed
from labelpond.errors import InputError
from labelpond.progress import Progress, unreported


@dataclass(frozen=True)
class OrderedPhotos:
    """A "place" is a position in this order, and a "row" one in the training set as passed.

    A photo is always held out with its identical copies, which would hand it its own tags.
    """

    training: Training
    order: np.ndarray  # the row at each place
    copies: np.ndarray  # for each place, the start and stop of the places with the same content
    key: AnswerKey  # by place

    @classmethod
    def of(cls, training: Training) -> "OrderedPhotos":
        hashes, key = np.array(training.hashes, "S"), training.key
        packed = np.ascontiguousarray(np.packbits(np.hstack([key.tags, key.unknown]), axis=1))
        order = np.lexsort((packed.view(f"S{packed.shape[1]}").ravel(), hashes)).astype(np.int32)
        hashes = hashes[order]
        if hashes[0] == hashes[-1]:
            raise InputError("Learning needs at least two different training photos.")
        copies = [hashes.searchsorted(hashes, side) for side in ("left", "right")]
        return cls(training, order, np.column_stack(copies), key[order])

    @property
    def tags(self) -> np.ndarray:
        return self.key.tags

    @property
    def others(self) -> int:
        """Return how many neighbours every photo has besides its copies."""
        return len(self.order) - int(np.diff(self.copies).max())

    @cached_property
    def voter_arrays(self) -> dict[str, np.ndarray]:
        """Return what a fit keeps so that these photos can vote and be shown."""
        arrays = {"order": self.order, **TagLists.of(self.tags)._asdict()}
        if self.key.is_complete:
            return arrays
        return arrays | prefixed("unknown", TagLists.of(self.key.unknown)._asdict())

    def sample(self, most: int, among: np.ndarray | None = None) -> np.ndarray:
        """Return ascending places to tune on, which keeps the time linear in large sets.

        `among` is a mask of the places that may be drawn.
        """
        shuffled = np.random.default_rng(self.training.seed).permutation(len(self.tags))
        if among is not None:
            shuffled = shuffled[among[shuffled]]
        # However rare tags are, the sample needs one to be scored against.
        tagged = shuffled[np.take(self.tags.any(axis=1), shuffled).argmax()]
        return np.union1d(shuffled[:most], [tagged])

    def folds(self, count: int) -> np.ndarray:
        """Return each place's fold. No fold holds every photo."""
        contents = np.unique(self.copies[:, 0], return_inverse=True)[1]
        assigned = np.random.default_rng(self.training.seed).permutation(contents.max() + 1)
        return assigned[contents] % count

    def neighbours(
        self,
        places: np.ndarray,
        vectors: np.ndarray,
        distance: Distance,
        count: int,
        progress: Progress = unreported,
    ) -> Neighbours:
        """Return the nearest other photos, as places. `vectors` are by place too."""
        queries = vectors if len(places) == len(vectors) else vectors[places]
        count, excluded = min(count, self.others), self.copies[places]
        return nearest(queries, vectors, distance, count, excluded=excluded, progress=progress)

    def suspects(
        self, places: np.ndarray, probabilities: np.ndarray, vectors: np.ndarray, distance: Distance
    ) -> Suspects:
        """Find suspect labels from these places' out-of-sample probabilities and neighbours."""

        def evidence(chosen: np.ndarray) -> np.ndarray:
            return self.order[self.neighbours(places[chosen], vectors, distance, EVIDENCE).rows]

        return find_suspects(probabilities, self.order[places], self.training.key, evidence)
