from labelpond_web.results.models.annotation import AnnotationResult, Export, VectorFile
from labelpond_web.results.models.segmentation import (
    CasePreparation,
    CaseResult,
    MendedOutcome,
    RunDigest,
    preparation_for,
    preparation_path,
)

__all__ = [
    "AnnotationResult",
    "CasePreparation",
    "CaseResult",
    "Export",
    "MendedOutcome",
    "RunDigest",
    "VectorFile",
    "preparation_for",
    "preparation_path",
]
