"""Reading the label files in a folder, and matching them to photos."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from labelpond.annotation.labels import Answer
from labelpond.annotation.reading.choices import NO_LABELS, choices_among, offered, pick
from labelpond.annotation.reading.formats import FORMATS
from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.formats.coco import UNKNOWN_JSON
from labelpond.annotation.reading.formats.lists import find_parts
from labelpond.annotation.reading.headings import LABELS_NAME, part_named, words_in
from labelpond.annotation.reading.matching import LabelSource, PhotoIndex
from labelpond.annotation.reading.options import Absent, Alternative
from labelpond.annotation.reading.paths import check_path
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.unread import unread_labels
from labelpond.errors import InputError, Problem

WHOLE_SET = re.compile(r".*\.(csv|tsv|xlsx|jsonl?)(/.*)?", re.IGNORECASE)
SETTINGS = re.compile(r".*\.(data|names|ya?ml)", re.IGNORECASE)


@dataclass(frozen=True)
class FoundLabels:
    sources: list[LabelSource]
    problems: list[Problem]
    id: str = NO_LABELS
    alternatives: tuple[Alternative, ...] = ()
    notes: tuple[str, ...] = ()
    has_sidecars: bool = False


@dataclass(frozen=True)
class Sheets:
    by_format: dict[str, list[Sheet]]
    parts: list[Sheet]  # lists that only say which photos are for training or testing


def read_sheets(candidates: LabelCandidates) -> Sheets:
    """Read what the candidates hold. Their problems then say why each other file was left out."""
    parts, found = find_parts(candidates), {}
    for id, format in FORMATS.items():
        found[id] = list(format.find(candidates))
        candidates.has_label_files |= bool(found[id]) and not format.is_incidental
    left = sorted(name for name in candidates.files if not SETTINGS.fullmatch(name))
    candidates.problems += [Problem(name, "Neither a photo nor a label file.") for name in left]
    if candidates.has_label_files:
        lists = set(candidates.name_lists)
        candidates.problems = [
            each
            for each in candidates.problems
            if candidates.folder / each.path not in lists or each.path.lower().endswith(".csv")
        ]
    return Sheets(found, parts)


def choose_sources(
    root: Path, candidates: LabelCandidates, sheets: Sheets, index: PhotoIndex, wanted: str | None
) -> FoundLabels:
    """Match the sheets with the photos, and choose those whose labels are used."""
    problems, notes = list(candidates.problems), []

    def matched(own: Iterable[Sheet]) -> list[LabelSource]:
        sources = []
        for sheet in own:
            try:
                if not candidates.is_given and not _says_anything(sheet):
                    raise InputError("No row has a tag.")
                sheet = _checked(sheet, candidates.options.absent)
                folders = _nearby_folders(root, candidates.folder / sheet.folder, sheet.name)
                sources.append(LabelSource(index.match(sheet, folders), part_named(sheet.name)))
            except InputError as error:
                problems.append(Problem(sheet.name, str(error)))
        return sources

    found = {format: matched(own) for format, own in sheets.by_format.items()}
    choices = choices_among(found)
    choice = pick(choices, wanted)
    if not wanted:
        _refuse_to_go_without(problems, choice.alternative.id, choice.sources)
        if choice.alternative.id == "folders" and (unread := unread_labels(candidates, problems)):
            choice = pick([each for each in choices if each is not choice], None)
            notes.append(f"{unread.path} seems to hold labels, so folders' names are not used.")
    for format, own in found.items():
        if not (unused := [source for source in own if source not in choice.sources]):
            continue
        if FORMATS[format].is_incidental:
            notes.append(f"Also found, and not used: {FORMATS[format].title} ({format}).")
        else:
            problems += [Problem(source.name, "Other labels are used.") for source in unused]
    sources = _with_parts(choice.sources, matched(sheets.parts))
    id, alternatives = choice.alternative.id, offered(choices)
    return FoundLabels(sources, problems, id, alternatives, tuple(notes), candidates.has_sidecars)


def with_entries(
    source: LabelSource, entries: Sequence[tuple[int, Entry]], part: str | None
) -> LabelSource:
    return LabelSource(replace(source.matched, entries=list(entries)), part)


def _says_anything(sheet: Sheet) -> bool:
    is_held_out = part_named(sheet.name) in ("test", "validation")
    return is_held_out or any(e.tags or e.part or e.answers or e.run_tags for e in sheet.entries)


def _checked(sheet: Sheet, absent: Absent) -> Sheet:
    """Refuse tags past the limits, and apply the user's word on what a missing tag means."""
    tags = {tag for entry in sheet.entries for tag in entry.tags + entry.run_tags}
    for tag in tags.union(sheet.concepts, (t for e in sheet.entries for t, _ in e.answers)):
        check_path(tag)
    if absent == "auto":
        return sheet
    unlisted = Answer.NO if absent == "no" else min(sheet.unlisted, Answer.ABSENT)
    return replace(sheet, unlisted=unlisted)


def _refuse_to_go_without(problems: list[Problem], format: str, sources: list[LabelSource]) -> None:
    """Refuse labels that cannot be read.

    Going on without the training labels, or with folders in their place, would look like success.
    """
    has_training = any(source.part == "train" for source in sources) and format != "tables"
    for problem in problems:
        name = problem.path.rpartition("/")[2]
        is_training = part_named(problem.path) == "train" and not has_training
        is_displaced = format == "folders" and LABELS_NAME.search(name)
        is_table = WHOLE_SET.fullmatch(problem.path) and not _is_other_json(problem)
        if is_table and (is_training or is_displaced):
            raise InputError(str(problem))


def _is_other_json(problem: Problem) -> bool:
    return problem.reason == UNKNOWN_JSON or "Not a COCO" in problem.reason


def _nearby_folders(root: Path, folder: Path, name: str) -> list[str]:
    """List the places that `a/labels/train.csv` may mean by `1.jpg`: beside it, or `a/images`."""
    folder, root = folder.resolve(), root.resolve()
    beside = folder.relative_to(root).as_posix() if folder.is_relative_to(root) else "."
    places = [beside, re.sub(r"(?i)\b(labels|annotations)\b", "images", beside)]
    stem = name.rpartition("/")[2].partition(".")[0]
    namesakes = [word for word in (*words_in(stem), stem.rpartition("_")[2]) if part_named(word)]
    inside = [f"{place}/{word}" for place in (*places, ".") for word in namesakes]
    return list(dict.fromkeys(places + inside))


def _with_parts(sources: list[LabelSource], lists: list[LabelSource]) -> list[LabelSource]:
    """Take the split from lists of photos, where the labels themselves give none."""
    if not lists or len({source.part for source in sources}) > 1:
        return sources
    last_wins = sorted(lists, key=lambda source: source.part == "train")
    parts = {row: entry.part for source in last_wins for row, entry in source.matched.entries}
    return [
        with_entries(
            source,
            [(r, replace(e, part=e.part or parts.get(r))) for r, e in source.matched.entries],
            source.part,
        )
        for source in sources
    ]
