from labelpond_web.datasets.models.changes import ChangeKind, ChangeSet
from labelpond_web.datasets.models.datasets import Dataset, Kind, Version
from labelpond_web.datasets.models.imports import Finding, Import, ImportProblem, Stage, Upload
from labelpond_web.datasets.models.items import Case, Photo, Reference, Scan

__all__ = [
    "Case",
    "ChangeKind",
    "ChangeSet",
    "Dataset",
    "Finding",
    "Import",
    "ImportProblem",
    "Kind",
    "Photo",
    "Reference",
    "Scan",
    "Stage",
    "Upload",
    "Version",
]
