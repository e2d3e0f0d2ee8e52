"""Reading photos and their labels, as people have them."""

from labelpond.annotation.reading.collection import (
    Collection,
    list_photos,
    read_collection,
    read_labels,
)
from labelpond.annotation.reading.options import Alternative, ReadingOptions, RivalLabels
from labelpond.annotation.reading.photos import (
    WORKING_SIDE,
    CheckedPhoto,
    check_photo,
    decode_photo,
)
from labelpond.annotation.reading.splits import hold_out

__all__ = [
    "WORKING_SIDE",
    "Alternative",
    "CheckedPhoto",
    "Collection",
    "ReadingOptions",
    "RivalLabels",
    "check_photo",
    "decode_photo",
    "hold_out",
    "list_photos",
    "read_collection",
    "read_labels",
]
