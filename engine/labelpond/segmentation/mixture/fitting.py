"""SFLA-EM from voxels to thresholds (Sirisha and Haritha; Bazi, Bruzzone and Melgani, 2007)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.special import log_softmax

from labelpond.parameters import Parameters
from labelpond.progress import Progress, between, unreported
from labelpond.segmentation.mixture import starts
from labelpond.segmentation.mixture.density import MEAN, PRIOR, Family, family_of, log_joint
from labelpond.segmentation.mixture.em import Em, EmResult
from labelpond.segmentation.mixture.histogram import Histogram
from labelpond.segmentation.mixture.sfla import Sfla
from labelpond.segmentation.mixture.threshold import minimum_error_thresholds
from labelpond.segmentation.outcome import ClassReport, FitReport

ClassModel = Literal["generalized", "gaussian", "tied", "otsu"]
RULED_OUT = -50  # a log-probability
TABLE_STEPS = 1024  # posteriors are looked up, which is far faster than computing them a voxel


@dataclass(frozen=True)
class MixtureFit:
    histogram: Histogram
    sfla_trace: list[float]
    em_result: EmResult
    cuts: np.ndarray | None = None  # bin edges, if the classes are mere pieces of the histogram

    @property
    def mixture(self) -> np.ndarray:
        """Return the mixture on the histogram's scale of 0 to 1, darkest class first."""
        return self.em_result.mixture.take(self.em_result.mixture[MEAN].argsort(), axis=1)

    @property
    def priors(self) -> np.ndarray:
        return self.mixture[PRIOR]

    @property
    def means(self) -> np.ndarray:
        return self.histogram.intensity(self.mixture[MEAN])

    @property
    def thresholds(self) -> np.ndarray:
        """Return the intensity that parts each class from the next."""
        if self.cuts is not None:
            return self.histogram.start + self.histogram.width * self.cuts
        positions = minimum_error_thresholds(self.mixture, self.histogram.positions)
        return self.histogram.intensity(positions)

    def distribution(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the bins' intensities, and the share of the voxels that the fit expects in each.

        Otsu's pieces have no density, so they give their means and priors.
        """
        if self.cuts is not None:
            return self.means, self.priors
        density = np.exp(log_joint(self.mixture, self.histogram.positions)).sum(axis=0)
        return self.histogram.intensity(self.histogram.positions), density / density.sum()

    def log_posteriors(self, values: np.ndarray) -> np.ndarray:
        """Return the log posteriors as float32, classes by the shape of `values`.

        Beyond the outer means they stay constant, or a wide class would claim both tails.
        """
        if self.cuts is not None:
            pieces = np.arange(len(self.means)).reshape(-1, *[1] * np.ndim(values))
            return np.float32(RULED_OUT) * (np.searchsorted(self.thresholds, values) != pieces)
        low, high = self.means[[0, -1]].tolist()
        positions = np.linspace(self.mixture[MEAN, 0], self.mixture[MEAN, -1], TABLE_STEPS + 1)
        table = log_softmax(log_joint(self.mixture, positions), axis=0).astype(np.float32)
        steps = (np.clip(values, low, high) - low) * (TABLE_STEPS / (high - low or 1))
        return table[:, steps.round().astype(np.int16)]

    def posteriors(self, values: np.ndarray) -> np.ndarray:
        return np.exp(self.log_posteriors(values))

    def report(self, contrast: str) -> FitReport:
        histogram, span = self.histogram, self.histogram.span
        return FitReport(
            contrast=contrast,
            bin_centres=histogram.intensity(histogram.positions).tolist(),
            density=(histogram.shares / histogram.width).tolist(),
            class_densities=(np.exp(log_joint(self.mixture, histogram.positions)) / span).tolist(),
            classes=[
                ClassReport(
                    prior=prior,
                    mean=float(histogram.intensity(mean)),
                    deviation=deviation * span,
                    shape=shape,
                )
                for prior, mean, deviation, shape in self.mixture.T
            ],
            thresholds=self.thresholds.tolist(),
            sfla_trace=(self.sfla_trace - np.log(span)).tolist(),
            em_trace=(self.em_result.trace - np.log(span)).tolist(),
            converged=self.em_result.converged,
        )


class SflaEm(Parameters):
    """The settings of a fit. Methods inherit them, so that all name them alike."""

    model: ClassModel = Field(
        "generalized",
        description="The classes: generalized Gaussians, plain ones, plain ones of equal width, "
        "or Otsu's thresholds without a fit.",
    )
    start: Literal["sfla", "random", "kmeans", "otsu"] = Field(
        "sfla", description="How EM's start is found."
    )
    bins: int = Field(128, ge=16, le=1024, description="The most bins in the histogram.")
    sfla: Sfla = Field(Sfla(), description="The search for EM's start.")
    em: Em = Field(Em(), description="The climb from that start.")

    def fit_mixture(
        self, values: np.ndarray, classes: int, seed: int, progress: Progress = unreported
    ) -> MixtureFit:
        """Fit finite intensities of any shape and type, or raise `InputError` if all are equal."""
        return self.fit_histogram(Histogram.of(values, self.bins), classes, seed, progress)

    def fit_histogram(
        self, histogram: Histogram, classes: int, seed: int, progress: Progress = unreported
    ) -> MixtureFit:
        family = family_of(len(histogram.shares), self.model)
        if self.model == "otsu":
            cuts = starts.otsu_cuts(histogram, classes)
            pieces = starts.from_cuts(histogram, cuts[None], family)[0]
            return MixtureFit(histogram, [], EmResult(pieces, [], converged=True), cuts)
        rng, trace = np.random.default_rng(seed), list[float]()
        if self.start == "sfla":
            searching = between(progress, 0, 0.9)
            start, trace = self.sfla.search(histogram, classes, family, rng, searching)
        else:
            start = self._plain_start(histogram, classes, family, rng)
        em_result = self.em.fit(histogram, start, family, between(progress, 0.9, 1))
        return MixtureFit(histogram, trace, em_result)

    def _plain_start(
        self, histogram: Histogram, classes: int, family: Family, rng: np.random.Generator
    ) -> np.ndarray:
        if self.start == "random":
            return starts.random_mixtures(histogram, classes, 1, family, rng)[0]
        if self.start == "kmeans":
            cuts = starts.kmeans_cuts(histogram, classes, rng)
        else:
            cuts = starts.otsu_cuts(histogram, classes)
        return starts.from_cuts(histogram, cuts[None], family)[0]
