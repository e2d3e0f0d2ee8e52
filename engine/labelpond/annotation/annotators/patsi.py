"""PATSI, photo annotation through similar images (Stanek, Maier and Kwasnicka, 2010)."""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from labelpond.annotation.annotators.base import Annotator, Fit, Training
from labelpond.annotation.annotators.refinement import Surface, coarse_ks, coarse_ts, refine
from labelpond.annotation.annotators.voting import TagLists, Votes
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.distances.base import Distance
from labelpond.annotation.metrics.ranking import mean_average_precision
from labelpond.annotation.neighbours import nearest
from labelpond.annotation.prediction import Gallery, Prediction
from labelpond.errors import InputError
from labelpond.progress import Progress, between


class Patsi(Annotator):
    """A photo's k nearest training photos vote 1/rank for their tags; a sum of t or more decides.

    Unlike the paper's yes or no, the sums are kept as scores.
    """

    kind = "patsi"

    descriptor: Annotated[Descriptor, DESCRIPTORS] = Field(
        DESCRIPTORS["cedd"], description="What is compared between photos."
    )
    distance: Annotated[Distance, DISTANCES] = Field(
        DISTANCES["l2"], description="How unlike two photos' vectors are."
    )
    k: int | None = Field(
        None, ge=1, le=500, description="How many neighbours vote. Leave empty to tune it."
    )
    t: float | None = Field(
        None, ge=0.001, le=10, description="The votes that a tag needs. Leave empty to tune it."
    )
    max_k: int = Field(100, ge=1, le=500, description="The highest k that tuning tries.")
    tuning_photos: int = Field(
        20_000,
        ge=100,
        le=500_000,
        description="The most training photos that tuning leaves out in turn; all can vote.",
    )

    def needs(self) -> tuple[Descriptor, ...]:
        return (self.descriptor,)

    def fit(self, training: Training, progress: Progress) -> Fit:
        order, copies = _content_order(training)
        vectors, tags = training.vectors[self.descriptor][order], training.tags[order]
        tag_lists = TagLists.of(tags)
        left_out = self._left_out(tags, training.seed)
        found = nearest(
            vectors[left_out],
            vectors,
            self.distance,
            self._neighbours_needed(copies),
            excluded=copies[left_out],
            progress=between(progress, 0, 0.8),
        )
        votes, truth = Votes.by_rank(found.rows, tag_lists), tags[left_out]
        surface = self._tune(votes, truth, between(progress, 0.8, 1))
        row, column = surface.peak
        k, t = int(surface.ks[row]), float(surface.ts[column])
        return Fit(
            training.concepts,
            arrays={"vectors": vectors, "order": order, **tag_lists._asdict()},
            tuned={"k": min(self.k or k, len(vectors)), "t": t},
            validation={
                "map": mean_average_precision(votes.scores(k, truth.shape[1]), truth),
                "f_macro": float(surface.quality[row, column]),
            },
            details={"surface": _as_json(surface)},
        )

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        k = int(fit.tuned["k"])
        found = nearest(vectors[self.descriptor], fit.arrays["vectors"], self.distance, k)
        votes = Votes.by_rank(found.rows, TagLists(fit.arrays["starts"], fit.arrays["columns"]))
        scores = votes.scores(k, len(fit.concepts))
        gallery = Gallery(
            f"{DESCRIPTORS.name_of(self.descriptor)}, {self.distance.title}",
            fit.arrays["order"][found.rows],
            found.distances,
            votes.weights.astype(np.float32),
        )
        return Prediction(fit.concepts, scores, scores >= np.float32(fit.tuned["t"]), (gallery,))

    def _left_out(self, tags: np.ndarray, seed: int) -> np.ndarray:
        """The rows that tuning annotates. Sampling them keeps the time linear in large sets."""
        shuffled = np.random.default_rng(seed).permutation(len(tags))
        # However rare tags are, the sample needs one to be scored against.
        tagged = shuffled[tags[shuffled].any(axis=1).argmax()]
        return np.union1d(shuffled[: self.tuning_photos], [tagged])

    def _neighbours_needed(self, copies: np.ndarray) -> int:
        others = len(copies) - int(np.diff(copies).max())
        if others == 0:
            raise InputError("PATSI needs at least two different training photos.")
        return min(self.k or self.max_k, others)

    def _tune(self, votes: Votes, truth: np.ndarray, progress: Progress) -> Surface:
        most = votes.rows.shape[1]
        ks = np.array([most]) if self.k else coarse_ks(most)
        lowest, highest = votes.weights.min(), votes.weights.sum(axis=1).max()
        ts = np.array([self.t]) if self.t else coarse_ts(lowest, highest)
        return refine(partial(votes.mean_f, truth), ks, ts, progress)


def _content_order(training: Training) -> tuple[np.ndarray, np.ndarray]:
    """An order that ignores file names, and in it each photo's range of identical copies.

    A photo is left out with its copies, which would otherwise hand it its own tags.
    """
    hashes = np.array(training.hashes, "S")
    packed = np.ascontiguousarray(np.packbits(training.tags, axis=1))
    order = np.lexsort((packed.view(f"S{packed.shape[1]}").ravel(), hashes)).astype(np.int32)
    hashes = hashes[order]
    starts, stops = hashes.searchsorted(hashes, "left"), hashes.searchsorted(hashes, "right")
    return order, np.column_stack([starts, stops])


def _as_json(surface: Surface) -> dict[str, object]:
    return {
        "k": surface.ks.tolist(),
        "t": surface.ts.tolist(),
        "quality": surface.quality.round(6).tolist(),
        "objective": "f_macro",
    }
