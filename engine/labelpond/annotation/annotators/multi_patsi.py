"""Multi-PATSI: many PATSI annotators, each trusted for the concepts that it is good at."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from labelpond.annotation.annotators.base import Fit, Training
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.annotators.patsi import Patsi, Tuning, Voter
from labelpond.annotation.annotators.refinement import Curve
from labelpond.annotation.annotators.thresholds import macro_f_along
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.metrics.answer_key import AnswerKey
from labelpond.annotation.prediction import Prediction
from labelpond.arrays import prefixed, within
from labelpond.progress import Progress
from labelpond.threads import threaded_map

FOLDS = 4
SMALL_SET = 6000  # with more training photos, threads do better within each member's search
GALLERY_SIZE = 5
THRESHOLDS_TRIED = 200
# In the ranking, a member that never found a concept still counts a little.
LEAST_TRUST = 0.02

TABLE_2 = (
    *("correlogram:l1", "cedd:l2", "fcth:l1", "fuzzy-color:l1", "color-layout:l2"),
    *("jpeg-coefficients:l2", "gabor:cosine", "tamura:l1"),
    *("grid20-rgb:l1", "grid20-rgb-dev:l1", "grid20-rgb-dev-hes:cosine"),
    *("grid20-hsv:l1", "grid20-hsv-dev:l1", "grid20-hsv-dev-hes:cosine", "cooccurrence20:l1"),
    *("grid5-rgb:l1", "grid5-rgb-dev:l1", "grid5-rgb-dev-hes:cosine"),
    *("grid5-hsv:l1", "grid5-hsv-dev:l1", "grid5-hsv-dev-hes:cosine", "cooccurrence5:l1"),
)


@dataclass
class VoteTotals:
    """Running sums over the members, photos by concepts."""

    yes: np.ndarray  # the trust of those that give the tag
    trust: np.ndarray
    votes: np.ndarray  # each member's in units of its threshold, times its trust
    members: int = 0

    @classmethod
    def empty(cls, photos: int, concepts: int) -> "VoteTotals":
        return cls(*np.zeros((3, photos, concepts), np.float32))

    def add(self, scores: np.ndarray, t: float, trust: np.ndarray) -> None:
        self.yes += trust * (scores >= np.float32(t))
        self.trust += trust
        self.votes += (trust + LEAST_TRUST) * scores / t
        self.members += 1

    @property
    def scores(self) -> np.ndarray:
        return self.votes / (self.trust + self.members * LEAST_TRUST)

    @property
    def responses(self) -> np.ndarray:
        """Return the paper's sum of trust times 1 for yes or -1 for no.

        A tag needs a trusted yes.
        """
        return np.where(self.yes > 0, 2 * self.yes - self.trust, -np.inf)


class MultiPatsi(Voter):
    """A member's trust for a concept is its leave-one-out F on the training photos."""

    kind = "multi-patsi"
    most_photos_held = 1000  # each member keeps a copy of its vectors, which is enough

    members: tuple[str, ...] = Field(
        TABLE_2,
        min_length=1,
        max_length=100,
        description="The PATSI annotators, each as descriptor:distance, separated by commas.",
    )
    t: float | None = Field(
        None,
        ge=-100,
        le=100,
        description="The sum of weighted answers that a tag needs. Leave empty to tune it.",
    )

    @model_validator(mode="after")
    def _check_members(self) -> Self:
        if any(member.count(":") != 1 for member in self.members):
            raise ValueError("Write each member as descriptor:distance, such as cedd:l2")
        self.needs()  # refuses unknown names
        return self

    @property
    def panel(self) -> list[Patsi]:
        shared = self.model_dump(include={"transfer", "objective", "max_k"})
        pairs = (member.split(":") for member in self.members)
        return [Patsi(descriptor=DESCRIPTORS[a], distance=DISTANCES[b], **shared) for a, b in pairs]

    def needs(self) -> tuple[Descriptor, ...]:
        return tuple(dict.fromkeys(member.descriptor for member in self.panel))

    def fit(self, training: Training, progress: Progress) -> Fit:
        ordered = OrderedPhotos.of(training)
        places = ordered.sample(self.tuning_photos)
        key, folds = ordered.key[places], ordered.folds(FOLDS)[places]
        tunings = self._tune_members(ordered, places, progress)
        totals = VoteTotals.empty(*key.tags.shape)
        for tuning in tunings:
            totals.add(tuning.scores, tuning.t, _trust_from_other_folds(tuning.decided, key, folds))
        curve = self._threshold_curve(key.unknown_last(totals.responses), key.tags)
        decided = totals.responses >= curve.best
        trust = np.array([_trust(tuning.decided, key) for tuning in tunings])
        quality = [key.macro_f(tuning.decided) for tuning in tunings]
        ks, ts = np.array([each.k for each in tunings]), np.array([each.t for each in tunings])
        arrays = {"trust": trust, "ks": ks, "ts": ts, **ordered.voter_arrays}
        for index, tuning in enumerate(tunings):
            arrays |= prefixed(str(index), tuning.arrays)
        members = {
            "members": [member.title for member in self.panel],
            "weights": trust.astype(float).round(4).tolist(),
            **{"k": ks.tolist(), "t": ts.tolist(), "f": quality},
        }
        return Fit(
            training.concepts,
            arrays,
            tuned={"t": curve.best},
            validation=key.headline(self.reported(totals.scores, decided), decided),
            details={"trust": members, "curve": curve.as_json()},
            suspects=tunings[np.argmax(quality)].suspects(totals.scores, ordered, places),
        )

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        totals, galleries = VoteTotals.empty(len(vectors[self.needs()[0]]), len(fit.concepts)), []
        for index, member in enumerate(self.panel):
            tuned = {"k": fit.arrays["ks"][index].item(), "t": fit.arrays["ts"][index].item()}
            own = Fit(fit.concepts, {**fit.arrays, **within(str(index), fit.arrays)}, tuned)
            answer = member.predict(own, vectors)
            totals.add(answer.scores, tuned["t"], fit.arrays["trust"][index])
            galleries.append(answer.galleries[0].first(GALLERY_SIZE))
        decided = totals.responses >= fit.tuned["t"]
        scores = self.reported(totals.scores, decided)
        return Prediction(fit.concepts, scores, decided, tuple(galleries))

    def _tune_members(
        self, ordered: OrderedPhotos, places: np.ndarray, progress: Progress
    ) -> list[Tuning]:
        lengths = {each: ordered.training.vectors[each.descriptor].shape[1] for each in self.panel}
        done = dict.fromkeys(lengths, 0.0)

        def tune(member: Patsi) -> Tuning:
            def report(share: float) -> None:
                done[member] = share
                progress(sum(done.values()) / len(done))

            return member.tune(ordered, places, report)

        # The slowest go first, so that no thread is left alone with one at the end.
        queue = sorted(lengths, key=lengths.__getitem__, reverse=True)
        side_by_side = len(queue) if len(ordered.order) <= SMALL_SET else 1
        with threaded_map(side_by_side) as each:
            tunings = dict(zip(queue, each(tune, queue), strict=True))
        return [tunings[member] for member in self.panel]

    def _threshold_curve(self, responses: np.ndarray, truth: np.ndarray) -> Curve:
        reach = np.abs(responses[np.isfinite(responses)]).max(initial=0.01)
        tried = np.linspace(-reach, reach, THRESHOLDS_TRIED + 1, dtype=np.float64).round(4)
        ts = tried if self.t is None else np.array([self.t])
        return Curve("t", ts, macro_f_along(responses, truth, ts), "f_macro")


def _trust(decided: np.ndarray, key: AnswerKey) -> np.ndarray:
    return np.nan_to_num(key.tally(decided).f).astype(np.float32)


def _trust_from_other_folds(decided: np.ndarray, key: AnswerKey, folds: np.ndarray) -> np.ndarray:
    """Return the trust that the other folds give, photos by concepts.

    A lucky hit must not earn the trust with which it is then judged.
    """
    by_fold = [_trust(decided[folds != fold], key[folds != fold]) for fold in range(FOLDS)]
    return np.array(by_fold)[folds]
