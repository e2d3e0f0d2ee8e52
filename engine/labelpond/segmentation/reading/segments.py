"""Giving named segments their labels, so that a name has one label in every case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from labelpond.errors import InputError
from labelpond.segmentation.known_schemas import BRATS, TISSUE
from labelpond.segmentation.label_names import meaning_of
from labelpond.segmentation.reading.formats import read_segments
from labelpond.segmentation.reading.formats.segmented import Segment
from labelpond.segmentation.reading.identities import Identities
from labelpond.segmentation.reading.names import MASK, NamedFile
from labelpond.segmentation.reading.source import SEGMENTED
from labelpond.segmentation.reading.values import LARGEST_LABEL

LONGEST_NAME = 60
LESION = re.compile(r"gtv|tumou?r|lesion|glioma|gbm|metasta|o?edema|necro|enhanc", re.IGNORECASE)
MARGIN = re.compile(r"(?<![a-z])[cpi]tv(?![a-z])", re.IGNORECASE)
SURROUNDINGS = re.compile(
    r"(whole.?)?brain(.?mask)?|body|external|skin|skull|head|outer.?contour|background|couch.*"
    r"|brain.?stem|(.*[-_ ])?(eye|lens|optic|chiasm|cochlea).*",
    re.IGNORECASE,
)


def with_segment_labels(
    files: Sequence[NamedFile], known: Mapping[int, str], identities: Identities
) -> tuple[list[NamedFile], dict[int, str]]:
    """Return the files, those with segments knowing their labels, and those labels' names.

    `known` are the names that labels have already, in a dataset or a `dataset.json`.
    """
    found = {file.source: _segments_in(file, identities) for file in files}
    kept = {source: _of_interest(own) for source, own in found.items()}
    names: dict[str, str] = {}
    for segment in (segment for own in kept.values() for segment in own):
        names.setdefault(segment.name.casefold(), segment.name)
    values = _values([segment for own in kept.values() for segment in own], known)

    def labelled(file: NamedFile) -> NamedFile:
        every, own = found[file.source], kept[file.source]
        if not every:
            return file
        if not own:
            return replace(file, set_aside="It outlines only the brain or other organs.")
        labels = tuple(values[each.name.casefold()] if each in own else 0 for each in every)
        source = replace(file.source, labels=labels, notes=_notes(every, labels))
        return replace(file, source=source)

    return list(map(labelled, files)), {values[key]: name for key, name in names.items()}


def _segments_in(file: NamedFile, identities: Identities) -> list[Segment]:
    if file.set_aside or file.role != MASK or file.source.format not in SEGMENTED:
        return []
    try:
        found = read_segments(file.source)
    except InputError:  # loading the case will say why
        return []
    return [
        replace(each, name=each.name.strip()[:LONGEST_NAME])
        if each.name.strip() and not identities.appear_in(each.name)
        else replace(each, name=f"segment {place}")
        for place, each in enumerate(found, start=1)
    ]


def _of_interest(segments: list[Segment]) -> list[Segment]:
    """Leave out the brain, organs at risk and treatment margins, which are drawn beside lesions."""
    inner = [
        each
        for each in segments
        if each.purpose not in ("EXTERNAL", "SUPPORT") and not SURROUNDINGS.fullmatch(each.name)
    ]
    lesions = [
        each
        for each in inner
        if (each.purpose == "GTV" or LESION.search(each.name)) and not MARGIN.search(each.name)
    ]
    is_plan = any(each.purpose or MARGIN.search(each.name) for each in segments)
    return lesions if is_plan and lesions else inner


def _values(segments: list[Segment], known: Mapping[int, str]) -> dict[str, int]:
    """Label names as they are known, or else as BraTS would, or else as their first file does."""
    stated: dict[str, int] = {}
    for segment in segments:
        stated.setdefault(segment.name.casefold(), segment.value)
    by_name = {name.casefold(): value for value, name in known.items()}
    by_meaning = {meaning_of(name): value for value, name in known.items() if meaning_of(name)}
    values = {
        name: value
        for name in stated
        if (value := by_name.get(name) or by_meaning.get(meaning_of(name)))
    }
    if len(known) == len(stated) == 1:  # both are an outline, whatever they call it
        values = dict(zip(stated, known, strict=True))
    taken = set(known)
    for name, value in ({} if known else _conventional(stated)).items():
        taken.add(values.setdefault(name, value))
    for name in (name for name in stated if name not in values):
        is_free = stated[name] not in taken and 0 < stated[name] <= LARGEST_LABEL
        values[name] = stated[name] if is_free else next(v for v in count(1) if v not in taken)
        taken.add(values[name])
    return values


def _conventional(stated: dict[str, int]) -> dict[str, int]:
    """Give a built-in schema's parts its values, which runs take a mask's values to be."""
    meanings = {name: meaning_of(name) for name in stated}
    for schema in (BRATS, TISSUE):
        usual = {label.meaning: label.value for label in schema.labels}
        if len(set(meanings.values()) & usual.keys()) == len(stated) > 1:
            return {name: usual[meaning] for name, meaning in meanings.items()}
    return {}


def _notes(segments: list[Segment], labels: tuple[int, ...]) -> tuple[str, ...]:
    pairs = list(zip(segments, labels, strict=True))
    used = ", ".join(f"{segment.name} is {label}" for segment, label in pairs if label)
    left_out = ", ".join(segment.name for segment, label in pairs if not label)
    notes = []
    if sum(map(bool, labels)) > 1:
        notes.append(f"Its segments are labelled by name: {used}. The smaller shows in an overlap.")
    elif any(label not in (0, segment.value) for segment, label in pairs):
        notes.append(f"Its segment is labelled by name: {used}.")
    if left_out:
        notes.append(f"These segments are not lesions, and are left out: {left_out}.")
    return tuple(notes)
