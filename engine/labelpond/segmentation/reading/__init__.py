"""Finding, reading and writing scans and masks."""

from labelpond.segmentation.reading.cases import StoredCase, load_case, store_case
from labelpond.segmentation.reading.layout import CaseFiles, find_cases
from labelpond.segmentation.reading.nifti import read_volume, write_volume

__all__ = [
    "CaseFiles",
    "StoredCase",
    "find_cases",
    "load_case",
    "read_volume",
    "store_case",
    "write_volume",
]
