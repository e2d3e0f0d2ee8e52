"""A dataset's ground truth as plain values, with no database. `datasets.changes` stores them."""

from labelpond_web.datasets.truth.cases import CaseTruth
from labelpond_web.datasets.truth.cells import Source
from labelpond_web.datasets.truth.photo_labels import PhotoLabels
from labelpond_web.datasets.truth.photos import PhotoTruth

__all__ = ["CaseTruth", "PhotoLabels", "PhotoTruth", "Source"]
