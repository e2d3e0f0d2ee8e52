"""Masks in the forms that other tools read, with their labels' names and colours."""

from labelpond.segmentation.writing.formats import MASK_FORMATS, export_mask, write_beside
from labelpond.segmentation.writing.slicer import write_seg_nrrd

__all__ = ["MASK_FORMATS", "export_mask", "write_beside", "write_seg_nrrd"]
