"""The label formats. Each finder takes its files from the candidates, and yields their sheets."""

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
from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.sheet import Sheet


@dataclass(frozen=True)
class LabelFormat:
    title: str
    find: Callable[[LabelCandidates], Iterable[Sheet]]
    # Folders and keywords may be there for other reasons, so any label file is preferred.
    is_incidental: bool = False


FORMATS = {  # in the order in which they take files, and in which they win ties
    "coco": LabelFormat("COCO", coco.find),
    "cvat": LabelFormat("CVAT", markup.find_cvat),
    "voc": LabelFormat("VOC XML", markup.find_voc),
    "yolo": LabelFormat("YOLO", yolo.find),
    "lists": LabelFormat("A list for each concept", lists.find),
    "tables": LabelFormat("Label tables", table_files.find),
    "xmp": LabelFormat("XMP keywords", keywords.find, is_incidental=True),
    "folders": LabelFormat("A folder for each class", folders.find, is_incidental=True),
}
