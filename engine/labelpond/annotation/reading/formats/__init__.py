"""The label formats. Each finder takes its files from the candidates, and yields their sheets."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from labelpond.annotation.reading.formats import (
    coco,
    fiftyone,
    folders,
    imagenet,
    keywords,
    label_studio,
    lists,
    markup,
    open_images,
    records,
    table_files,
    tag_files,
    takeout,
    yolo,
)
from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.sheet import Sheet


@dataclass(frozen=True)
class LabelFormat:
    title: str
    find: Callable[[LabelCandidates], Iterable[Sheet]]
    # Folders, captions and keywords may be there for other reasons, so any label file is preferred.
    is_incidental: bool = False


FORMATS = {  # in the order in which they take files, and in which they win ties
    "takeout": LabelFormat("Google Takeout", takeout.find, is_incidental=True),
    "label-studio": LabelFormat("Label Studio", label_studio.find),
    "fiftyone": LabelFormat("FiftyOne", fiftyone.find),
    "records": LabelFormat("JSON records", records.find),
    "coco": LabelFormat("COCO", coco.find),
    "cvat": LabelFormat("CVAT", markup.find_cvat),
    "voc": LabelFormat("VOC XML", markup.find_voc),
    "yolo": LabelFormat("YOLO", yolo.find),
    "imagenet": LabelFormat("ImageNet lists", imagenet.find),
    "open-images": LabelFormat("Open Images", open_images.find),
    "lists": LabelFormat("A list for each concept", lists.find),
    "tables": LabelFormat("Label tables", table_files.find),
    "texts": LabelFormat("A text file for each photo", tag_files.find, is_incidental=True),
    "xmp": LabelFormat("XMP and IPTC keywords", keywords.find, is_incidental=True),
    "folders": LabelFormat("A folder for each class", folders.find, is_incidental=True),
}
