"""Background steps. Importing a module registers its steps."""

from labelpond_web.comparisons.steps import masks, resample, rescore, scores, sweep

__all__ = ["masks", "resample", "rescore", "scores", "sweep"]
