"""Labels as a zip of XMP sidecars."""

from typing import BinaryIO

from labelpond.annotation.exporting.records import LabelExport, PhotoRecord
from labelpond.annotation.reading import marks
from labelpond.annotation.reading.keywords import Keywords
from labelpond.annotation.xmp import zip_sidecars
from labelpond.progress import Progress


def write_zip(file: BinaryIO, export: LabelExport, progress: Progress) -> None:
    records = (record for record in export.records(progress) if not record.is_blank)
    zip_sidecars(file, ((record.photo, _keywords(record)) for record in records))


def _keywords(record: PhotoRecord) -> Keywords:
    stated = {marks.UNLISTED: [record.unlisted], **record.lists}
    if record.part:
        stated[marks.SPLIT] = [record.part]
    return Keywords(tuple(record.labels), stated)
