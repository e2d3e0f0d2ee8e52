from labelpond_web.results.models.annotation import AnnotationResult, Export, VectorFile
from labelpond_web.results.models.segmentation import (
    CasePreparation,
    CaseResult,
    RunDigest,
    preparation_for,
    preparation_path,
)

__all__ = [
    "AnnotationResult",
    "CasePreparation",
    "CaseResult",
    "Export",
    "RunDigest",
    "VectorFile",
    "preparation_for",
    "preparation_path",
]
