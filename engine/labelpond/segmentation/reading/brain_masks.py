"""Recognising a brain mask that is called only `mask`, as brain extraction tools often name it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats import read_volume
from labelpond.segmentation.reading.names import BRAIN, MASK, ROLES, NamedFile
from labelpond.segmentation.reading.source import PICTURES, bare_name

SMALLEST_BRAIN_ML = 800  # far above any tumour, and below an adult's brain
SAMPLED_MASKS = 4
NOTE = "It is as large as a brain, so it is taken as the brain mask and not as a reference."


def with_brain_masks(files: Sequence[NamedFile]) -> list[NamedFile]:
    """Give such masks the brain's role. Only if a sample has one are they all read."""
    doubtful = [file for file in files if _is_only_called_mask(file)]
    if not any(map(_is_brain, doubtful[:: 1 + len(doubtful) // SAMPLED_MASKS])):
        return list(files)
    brains = {
        file: replace(
            file, source=replace(file.source, notes=(NOTE,)), role=BRAIN, rank=(len(ROLES),)
        )
        for file in filter(_is_brain, doubtful)
    }
    return [brains.get(file, file) for file in files]


def _is_only_called_mask(file: NamedFile) -> bool:
    is_volume = file.role == MASK and not file.set_aside and file.source.format != PICTURES
    return is_volume and bare_name(file.source.path.name).lower().endswith("mask")


def _is_brain(file: NamedFile) -> bool:
    try:
        mask = read_volume(file.source)
    except InputError:  # loading the case will say why
        return False
    inside = mask.data[mask.data > 0]
    is_large = mask.has_spacing and len(inside) * mask.voxel_ml >= SMALLEST_BRAIN_ML
    return bool(is_large and np.ptp(inside) == 0)
