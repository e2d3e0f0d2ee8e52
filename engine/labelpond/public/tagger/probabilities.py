"""Platt scaling, for annotators whose scores are not probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit


@dataclass(frozen=True)
class PlattScaling:
    """A rising logistic curve for each concept. They share a slope, so rare ones get one too."""

    slope: float
    intercepts: np.ndarray

    @classmethod
    def fit(cls, scores: np.ndarray, tags: np.ndarray) -> "PlattScaling":
        """Fit the curves to out-of-sample scores. Both arrays are photos by concepts."""
        centres, spread = scores.mean(axis=0), float(scores.std()) or 1.0
        standardised = (scores - centres) / spread
        base_odds = logit((tags.sum(axis=0) + 0.5) / (len(tags) + 1))

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            odds = parameters[0] * standardised + base_odds + parameters[1:]
            errors = expit(odds) - tags
            gradient = np.r_[(errors * standardised).sum(), errors.sum(axis=0)]
            penalty = parameters @ parameters / 2  # keeps separable scores finite
            return penalty - log_expit(np.where(tags, odds, -odds)).sum(), gradient + parameters

        bounds = [(0.01, None), *[(None, None)] * len(centres)]
        found = minimize(loss, np.r_[1, 0 * centres], jac=True, bounds=bounds).x
        slope = found[0] / spread
        return cls(slope, base_odds + found[1:] - slope * centres)

    def apply(self, scores: np.ndarray) -> np.ndarray:
        return expit(self.slope * scores + self.intercepts)
