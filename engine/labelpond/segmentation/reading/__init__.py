"""Finding, reading and writing scans and masks."""

from labelpond.segmentation.reading.case_files import CaseFiles, check_names, coded_names
from labelpond.segmentation.reading.cases import (
    Extent,
    StoredCase,
    load_case,
    measure_case,
    store_case,
)
from labelpond.segmentation.reading.formats import read_volume
from labelpond.segmentation.reading.formats.nifti import write_volume
from labelpond.segmentation.reading.matching import match_masks
from labelpond.segmentation.reading.names import ROLES
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.reading.survey import Survey, find_cases, survey_scans

__all__ = [
    "ROLES",
    "CaseFiles",
    "Extent",
    "StoredCase",
    "Survey",
    "VolumeSource",
    "check_names",
    "coded_names",
    "find_cases",
    "load_case",
    "match_masks",
    "measure_case",
    "read_volume",
    "store_case",
    "survey_scans",
    "write_volume",
]
