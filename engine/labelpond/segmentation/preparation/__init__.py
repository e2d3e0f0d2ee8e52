"""Preparing scans as they leave the scanner: alignment, brain extraction and bias correction."""

from labelpond.segmentation.preparation.case import PreparedCase
from labelpond.segmentation.preparation.record import Preparation
from labelpond.segmentation.preparation.stages import find_preparation, preparation_of, prepare

__all__ = ["Preparation", "PreparedCase", "find_preparation", "preparation_of", "prepare"]
