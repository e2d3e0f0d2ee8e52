"""FiftyOne's `labels.json` and `samples.json`, and any JSON object from photos to their tags."""

import re
from collections.abc import Iterator
from dataclasses import replace
from posixpath import dirname, join, splitext
from typing import Any

from labelpond.annotation.reading import marks
from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.formats.records import sheet_of
from labelpond.annotation.reading.headings import PARTS, PREDICTED, means
from labelpond.annotation.reading.literals import tags_in_json
from labelpond.annotation.reading.sheet import Sheet
from labelpond.annotation.reading.text import read_json, read_start
from labelpond.errors import InputError

Record = dict[str, Any]

OWN_SECTION = "labelpond"  # of an export: each photo's record of what FiftyOne has no room for
OPENING = re.compile(rb'\{\s*"(classes|labels|samples)"\s*:|\{.*?"sample_fields"', re.DOTALL)
FIRST_KEY = re.compile(rb'\{\s*"([^"]+)"\s*:\s*[\["]')
OBJECT_LISTS = ("classifications", "detections", "polylines", "keypoints")


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    for name in candidates.ending(".json"):
        start = read_start(candidates.folder / name)
        key = FIRST_KEY.match(start)
        is_mapping = key and candidates.index.could_name_photo(key[1].decode(errors="replace"))
        if is_mapping or OPENING.match(start):
            with candidates.taking(name) as path:
                data = read_json(path)
                try:
                    sheet = _sheet(candidates, name, {"labels": data} if is_mapping else data)
                except (AttributeError, LookupError, TypeError) as error:
                    raise InputError("Its labels are not in FiftyOne's form.") from error
                yield sheet


def _sheet(candidates: LabelCandidates, name: str, data: Record) -> Sheet:
    classes = data.get("classes") or []
    if "labels" in data:
        records, note = _label_records(data, classes), "Read as each photo's tags by its name."
    else:
        candidates.files.discard(join(dirname(name), "metadata.json"))
        field = _label_field(data["samples"], candidates.options.column)
        records = [_sample_record(sample, field) for sample in data["samples"]]
        note = f"Read as FiftyOne's samples, with the labels in {field!r}."
    sheet = sheet_of(candidates, name, ((0, record) for record in records), marks.LABELS)
    return replace(
        sheet,
        concepts=tags_in_json(classes) if isinstance(classes, list) else (),
        notes=(note, *sheet.notes[1:]),
        folder=join(dirname(name), "data"),
        separator=None,
        from_elsewhere=True,
    )


def _label_records(data: Record, classes: list[str]) -> list[Record]:
    tags = {stem: _tags(target, classes) for stem, target in data["labels"].items()}
    own = data.get(OWN_SECTION, [])
    records = [{marks.LABELS: tags.get(splitext(each["image"])[0])} | each for each in own]
    described = {splitext(each["image"])[0] for each in own}
    return records + [{"image": s, marks.LABELS: tags[s]} for s in tags if s not in described]


def _tags(target: Any, classes: list[str]) -> tuple[str, ...] | None:
    """Read a name, a class number, an object with either as its label, or a list of these."""
    if target is None:
        return None
    items = target if isinstance(target, list) else [target]
    labels = [item["label"] if isinstance(item, dict) else item for item in items]
    if any(isinstance(label, int) and label < 0 for label in labels):
        raise IndexError
    return tags_in_json([classes[n] if classes and isinstance(n, int) else n for n in labels])


def _label_field(samples: list[Record], wanted: str) -> str:
    fields = {key: None for sample in samples for key in sample if _objects(sample[key])}
    chosen = [key for key in fields if key == (wanted or "ground_truth")]
    if not chosen and not wanted:
        chosen = [key for key in fields if not means(PREDICTED, key)]
    if len(chosen) != 1:
        names = ", ".join(map(repr, fields)) or "it has none"
        raise InputError(f"It is not clear which field holds the labels: {names}.")
    return chosen[0]


def _objects(value: Any) -> list[Record]:
    if not isinstance(value, dict):
        return []
    return [value] if "label" in value else [o for key in OBJECT_LISTS for o in value.get(key, ())]


def _sample_record(sample: Record, field: str) -> Record:
    part = next((tag for tag in sample.get("tags") or () if tag in PARTS), "")
    tags = tags_in_json(_objects(sample[field])) if sample.get(field) else None
    return {"image": sample["filepath"], marks.LABELS: tags, marks.SPLIT: part}
