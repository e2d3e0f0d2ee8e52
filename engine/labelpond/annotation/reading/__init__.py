"""Reading photos and their labels, as people have them."""

from labelpond.annotation.reading.collection import Collection, list_photos, read_collection
from labelpond.annotation.reading.photos import (
    WORKING_SIDE,
    CheckedPhoto,
    check_photo,
    decode_photo,
)

__all__ = [
    "WORKING_SIDE",
    "CheckedPhoto",
    "Collection",
    "check_photo",
    "decode_photo",
    "list_photos",
    "read_collection",
]
