"""3D Slicer's `.seg.nrrd`, whose segments have names, and lie in layers where they overlap."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats import itk
from labelpond.segmentation.reading.formats.geometry import Geometry
from labelpond.segmentation.reading.formats.segmented import Segment, painted
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.volume import Volume

SEGMENT_FIELD = re.compile(r"^Segment(\d+)_(\w+):=([^\r\n]*)", re.MULTILINE)


def segments(path: Path) -> list[Segment]:
    return [
        Segment(
            fields.get("Name", ""),
            int(fields.get("LabelValue", place + 1)),
            _colour(fields.get("Color", "")),
        )
        for place, fields in enumerate(_segment_fields(path))
    ]


def geometry(source: VolumeSource) -> Geometry:
    layered = itk.geometry(source)
    return replace(layered, shape=(*layered.shape[:3], 1))


def read(source: VolumeSource) -> list[Volume]:
    layers = [layer.data for layer in itk.read(source)]
    described = enumerate(_segment_fields(source.path))
    voxels = (_voxels(layers, place, fields) for place, fields in described)
    return [painted(source, geometry(source), voxels)]


def _segment_fields(path: Path) -> list[dict[str, str]]:
    fields: dict[int, dict[str, str]] = defaultdict(dict)
    for number, key, value in SEGMENT_FIELD.findall(itk.nrrd_header(path)):
        fields[int(number)][key] = value.strip()
    return [fields[number] for number in sorted(fields)]


def _voxels(layers: list[np.ndarray], place: int, fields: dict[str, str]) -> np.ndarray:
    """Return a segment's voxels.

    Before Slicer 4.11, each segment had a layer to itself and no value.
    """
    layer = int(fields.get("Layer", 0 if "LabelValue" in fields else place))
    if not 0 <= layer < len(layers):
        raise InputError("A segment lies in a layer that the file does not have.")
    if "LabelValue" in fields:
        return layers[layer] == int(fields["LabelValue"])
    return layers[layer] != 0


def _colour(shares: str) -> str:
    levels = [round(255 * min(max(float(share), 0), 1)) for share in shares.split()]
    return "#" + bytes(levels).hex() if len(levels) == 3 else ""
