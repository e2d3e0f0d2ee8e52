"""`labelpond.Tagger`, a scikit-learn estimator that does not need scikit-learn."""

from labelpond.public.tagger.estimator import Tagger

__all__ = ["Tagger"]
