"""Preparing scans as they leave the scanner: alignment, brain extraction and bias correction."""

from labelpond.segmentation.preparation.case import PreparedCase
from labelpond.segmentation.preparation.stages import prepare

__all__ = ["PreparedCase", "prepare"]
