from labelpond_web.results.models.annotation import AnnotationResult
from labelpond_web.results.models.segmentation import CaseResult

__all__ = ["AnnotationResult", "CaseResult"]
