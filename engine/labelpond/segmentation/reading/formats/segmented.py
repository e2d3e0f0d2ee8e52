"""What the formats with named segments share. Their modules also have a function `segments`."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from labelpond.segmentation.reading.formats.geometry import Geometry
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.volume import Volume


@dataclass(frozen=True)
class Segment:
    name: str
    value: int  # in its own file
    colour: str = ""  # as #rrggbb, if the file has one
    purpose: str = ""  # in a radiotherapy plan: GTV, PTV, ORGAN and so on


def painted(source: VolumeSource, grid: Geometry, voxels: Iterable[np.ndarray]) -> Volume:
    """Make one mask of a file's segments, each given as a boolean array on the grid.

    Where they overlap the smaller one shows, so that a core is not lost under its whole tumour.
    """
    labels = np.zeros(grid.shape[:3], np.uint16, order="F")
    chosen = [
        (label, np.flatnonzero(inside.ravel("F")))
        for place, inside in enumerate(voxels)
        if (label := source.labels[place] if source.labels else place + 1)
    ]
    for label, places in sorted(chosen, key=lambda pair: -len(pair[1])):
        labels.ravel("F")[places] = label
    return Volume(labels, grid.affine)
