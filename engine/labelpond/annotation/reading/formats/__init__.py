"""The label formats. Each finder takes its files from a shelf, and yields their sheets."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from labelpond.annotation.reading.formats import (
    coco,
    folders,
    keywords,
    lists,
    markup,
    table_files,
    yolo,
)
from labelpond.annotation.reading.formats.shelf import Shelf
from labelpond.annotation.reading.sheet import Sheet


@dataclass(frozen=True)
class Format:
    title: str
    find: Callable[[Shelf], Iterable[Sheet]]
    # Folders and keywords may be there for other reasons, so any label file is preferred.
    is_incidental: bool = False


FORMATS = {  # in the order in which they take files, and in which they win ties
    "coco": Format("COCO", coco.find),
    "cvat": Format("CVAT", markup.find_cvat),
    "voc": Format("VOC XML", markup.find_voc),
    "yolo": Format("YOLO", yolo.find),
    "lists": Format("A list for each concept", lists.find),
    "tables": Format("Label tables", table_files.find),
    "xmp": Format("XMP keywords", keywords.find, is_incidental=True),
    "folders": Format("A folder for each class", folders.find, is_incidental=True),
}
