"""How good scores and decided tags are, per concept and overall."""

from labelpond.annotation.metrics.catalogue import CONCEPT_METRICS, METRICS
from labelpond.annotation.metrics.evaluation import Evaluation, evaluate
from labelpond.annotation.metrics.ranking import precision_recall_curve

__all__ = ["CONCEPT_METRICS", "METRICS", "Evaluation", "evaluate", "precision_recall_curve"]
