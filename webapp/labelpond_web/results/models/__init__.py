from labelpond_web.results.models.annotation import AnnotationResult, Export, VectorFile
from labelpond_web.results.models.segmentation import CaseResult

__all__ = ["AnnotationResult", "CaseResult", "Export", "VectorFile"]
