"""SFLA-EM from voxels to thresholds (Sirisha and Haritha; Bazi, Bruzzone and Melgani, 2007)."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from labelpond.parameters import Parameters
from labelpond.progress import Progress, between, unreported
from labelpond.segmentation.mixture.density import MEAN, log_joint
from labelpond.segmentation.mixture.em import Ascent, Em
from labelpond.segmentation.mixture.histogram import Histogram
from labelpond.segmentation.mixture.sfla import Sfla
from labelpond.segmentation.mixture.threshold import minimum_error_thresholds
from labelpond.segmentation.outcome import ClassReport, FitReport


@dataclass(frozen=True)
class MixtureFit:
    histogram: Histogram
    sfla_trace: list[float]
    ascent: Ascent

    @property
    def mixture(self) -> np.ndarray:
        """On the histogram's scale of 0 to 1, darkest class first."""
        return self.ascent.mixture.take(self.ascent.mixture[MEAN].argsort(), axis=1)

    @property
    def thresholds(self) -> np.ndarray:
        """Between each class and the next, as intensities."""
        positions = minimum_error_thresholds(self.mixture, self.histogram.positions)
        return self.histogram.intensity(positions)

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
            em_trace=(self.ascent.trace - np.log(span)).tolist(),
            converged=self.ascent.converged,
        )


class SflaEm(Parameters):
    """The settings of a fit. Methods inherit them, so that all name them alike."""

    bins: int = Field(128, ge=16, le=1024, description="The most bins in the histogram.")
    sfla: Sfla = Field(Sfla(), description="The search for EM's start.")
    em: Em = Field(Em(), description="The climb from that start.")

    def fit_mixture(
        self, values: np.ndarray, classes: int, seed: int, progress: Progress = unreported
    ) -> MixtureFit:
        """Fits finite intensities of any shape and type. Raises `InputError` if all are equal."""
        histogram, rng = Histogram.of(values, self.bins), np.random.default_rng(seed)
        start, trace = self.sfla.search(histogram, classes, rng, between(progress, 0, 0.5))
        ascent = self.em.climb(histogram, start, between(progress, 0.5, 1))
        return MixtureFit(histogram, trace, ascent)
