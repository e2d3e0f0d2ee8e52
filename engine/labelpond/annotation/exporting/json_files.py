"""Labels in the JSON forms of Hugging Face, FiftyOne and Label Studio."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from posixpath import splitext
from typing import Any, BinaryIO

from labelpond.annotation.exporting.records import LabelExport, PhotoRecord
from labelpond.annotation.reading import marks
from labelpond.annotation.reading.formats.fiftyone import OWN_SECTION
from labelpond.progress import Progress

SOURCES = {marks.FROM_PERSON: "person", marks.FROM_ACCEPTED: "accepted", marks.FROM_RUN: "run"}

_encode = json.JSONEncoder(ensure_ascii=False).encode


def write_lines(file: BinaryIO, export: LabelExport, progress: Progress) -> None:
    """Write the `metadata.jsonl` of a Hugging Face image folder."""
    for record in export.records(progress):
        labels = None if record.is_blank else record.labels
        line = {"file_name": record.photo, marks.LABELS: labels, **export.fields_of(record)}
        file.write(_json(line) + b"\n")


def write_fiftyone(file: BinaryIO, export: LabelExport, progress: Progress) -> None:
    """Write the `labels.json` of a `FiftyOneImageClassificationDataset`.

    FiftyOne names a photo without its extension, so photos that differ in nothing else are only
    in Labelpond's section.
    """
    stems = Counter(splitext(photo)[0] for photo in export.photos)

    def targets() -> Iterator[bytes]:
        for record in export.records(lambda share: progress(share / 2)):
            if stems[stem := splitext(record.photo)[0]] == 1:
                yield _json(stem) + b": " + _json(_classifications(record))

    def records() -> Iterator[bytes]:
        for record in export.records(lambda share: progress((1 + share) / 2)):
            own = {} if stems[splitext(record.photo)[0]] == 1 else {marks.LABELS: record.labels}
            yield _json({"image": record.photo, **own, **export.fields_of(record)})

    _write_items(file, b'{"classes": %b, "labels": {' % _json(export.paths), targets(), b"},")
    _write_items(file, _json(OWN_SECTION) + b": [", records(), b"]}")


def write_tasks(file: BinaryIO, export: LabelExport, progress: Progress) -> None:
    """Write Label Studio tasks for `<Image name="image">` and `<Choices name="labels">`."""
    tasks = (_json(_task(export, record)) for record in export.records(progress))
    _write_items(file, b"[", tasks, b"]")


def _classifications(record: PhotoRecord) -> list[Any] | None:
    if record.is_blank:
        return None
    sources = {tag: name for field, name in SOURCES.items() for tag in record.lists.get(field, ())}
    return [
        {"label": tag, "attributes": {"source": sources[tag]}} if tag in sources else tag
        for tag in record.labels
    ]


def _task(export: LabelExport, record: PhotoRecord) -> dict[str, Any]:
    """Make a photo's task, with people's tags as an annotation and a run's as a prediction."""
    from_run = record.lists.get(marks.FROM_RUN, [])
    by_people = [tag for tag in record.labels if tag not in from_run]
    data = {"image": record.photo, **export.fields_of(record)}
    data.pop(marks.FROM_RUN, None)  # so that a prediction that someone accepts there is a label
    is_annotated = by_people or record.unlisted != "unknown"
    return {
        "data": data,
        "annotations": [_choices(by_people)] if is_annotated else [],
        "predictions": [_choices(from_run)] if from_run else [],
    }


def _choices(tags: list[str]) -> dict[str, Any]:
    control = {"from_name": marks.LABELS, "to_name": "image", "type": "choices"}
    return {"result": [{**control, "value": {"choices": tags}}] if tags else []}


def _write_items(file: BinaryIO, start: bytes, items: Iterable[bytes], end: bytes) -> None:
    file.write(start)
    for number, item in enumerate(items):
        file.write((b",\n" if number else b"\n") + item)
    file.write(b"\n" + end + b"\n")


def _json(value: Any) -> bytes:
    return _encode(value).encode(errors="backslashreplace")
