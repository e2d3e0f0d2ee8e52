"""One concept's classifier, which starts from its name and moves with each answer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from labelpond.annotation.annotators.thresholds import expected_f_cuts
from labelpond.annotation.teaching.probit import Posterior

# The prior's means and variances, chosen on the training photos of Corel-5k and MIRFLICKR. It
# expects about one photo in ten to have the concept, and the name to be a fair guide.
APPEARANCE = (0.0, 8.0)  # for each dimension of the unit vectors
NAME = (1.3, 0.4)  # for each standard deviation of the match with the name
BIAS = (-4.0, 2.0)


@dataclass(frozen=True)
class Pool:
    """A pool holds photos as one concept's classifier sees them."""

    features: np.ndarray  # float32 unit vectors, one per photo
    matches: np.ndarray  # with the concept's name; all 0 if it cannot be read

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: np.ndarray) -> "Pool":
        return Pool(self.features[rows], self.matches[rows])

    @cached_property
    def inputs(self) -> np.ndarray:
        """Return float64 rows that copy every photo's features, which suits only a small pool."""
        return np.column_stack([self.features, self.matches, np.ones(len(self))])

    def times(self, weights: np.ndarray) -> np.ndarray:
        """Give `inputs @ weights` in float32, in one pass and without the copy."""
        weights = weights.astype(np.float32)
        return self.features @ weights[:-2] + self.matches * weights[-2] + weights[-1]


@dataclass(frozen=True)
class Classifier:
    """A photo's probit is its inputs times `weights`, and Φ of that is its chance."""

    posterior: Posterior
    weights: np.ndarray
    cut: float  # the probit from which giving the tag raises the expected F

    @classmethod
    def fit(cls, photos: Pool, answers: np.ndarray, collection: Pool) -> "Classifier":
        """Learn from a bool for each of `photos`. `collection` is a sample of all the photos."""
        prior = np.array([*[APPEARANCE] * photos.features.shape[1], NAME, BIAS])
        posterior = Posterior.fit(photos.inputs, answers, prior[:, 0], prior[:, 1])
        # Unit vectors are all about equally uncertain, so one scale keeps the rule linear.
        variance = np.mean(np.sum(posterior.whitened(collection.inputs[::8]) ** 2, axis=1))
        weights = posterior.mean / np.sqrt(1 + variance)
        chances = ndtr(collection.inputs @ weights)
        return cls(posterior, weights, float(ndtri(expected_f_cuts(chances[:, None])[0])))

    @property
    def rule(self) -> np.ndarray:
        """Return the weights, with the bias moved so that a tag starts at a score of 0.5."""
        return np.append(self.weights[:-1], self.weights[-1] - self.cut)


def scores_of(photos: Pool, rule: np.ndarray) -> np.ndarray:
    """Give float32 scores from 0 to 1. Sums in float64 do not depend on the batch."""
    return ndtr(photos.inputs @ rule).astype(np.float32)
