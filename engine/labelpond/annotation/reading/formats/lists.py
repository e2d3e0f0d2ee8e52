"""A text file of photos for each concept, as MIRFLICKR and PASCAL VOC have, or for each part."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from labelpond.annotation.reading.formats.candidates import LabelCandidates, by_folder, stem_of
from labelpond.annotation.reading.headings import KEY, LABELS_NAME, PARTS, means
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.text import read_text
from labelpond.annotation.spelling import tidied
from labelpond.errors import InputError

SIGNED = re.compile(r"(.+?)[\s,;]+([-+−]?1|0)")
ONE_ID = re.compile(r"[^\s,;|]*\d[^\s,;|]*")
SEVERAL_CELLS = re.compile(r"[,;\t|]|\.\w+ ")
CONCEPT_AND_PART = re.compile(rf"(.*?)(?:(?:^|[-_ ])({'|'.join(PARTS)}))?", re.IGNORECASE)
MOST_LISTS = 2000  # a folder with more has a file for each photo


@dataclass(frozen=True)
class PhotoList:
    name: str
    concept: str  # empty in a list that only says which photos are in a part
    part: str  # as the name spells it, or empty
    rows: list[tuple[int, str, int | None]]  # each line's number, photo and sign


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    for folder, texts in by_folder(candidates.ending(".txt")).items():
        lists = list(_lists(candidates, texts))
        lists = list(filter(_names_a_concept, _in_subsets(candidates, lists)))
        signs = {sign for each in lists for _, _, sign in each.rows}
        if len(lists) > 1 or -1 in signs or (candidates.is_given and signs == {None}):
            candidates.files -= {each.name for each in lists}
            for part, own in _by_part(lists).items():
                yield _sheet(folder, part, own, zero_is_difficult=-1 in signs)


def find_parts(candidates: LabelCandidates) -> list[Sheet]:
    """Read `train.txt` and the like, where they only name photos, in the fullest folder."""
    found = []
    named = [name for name in candidates.ending(".txt") if stem_of(name).lower() in PARTS]
    for folder, texts in by_folder(named).items():
        lists = [each for each in _lists(candidates, texts) if each.rows[0][2] is None]
        candidates.files -= {each.name for each in lists}
        found.append([_part_sheet(folder, own[0]) for own in _by_part(lists).values()])
    return max(found, key=lambda sheets: sum(len(s.entries) for s in sheets), default=[])


def _lists(candidates: LabelCandidates, texts: list[str]) -> Iterator[PhotoList]:
    for name in texts if len(texts) <= MOST_LISTS else ():
        stem = stem_of(name)
        is_photos_own = candidates.index.has(stem) and stem.lower() not in PARTS
        if not is_photos_own and (rows := _rows(candidates, name)):
            concept, part = CONCEPT_AND_PART.fullmatch(stem).groups("")  # type: ignore[union-attr]
            yield PhotoList(name, tidied(concept), part.lower(), rows)


def _in_subsets(candidates: LabelCandidates, lists: list[PhotoList]) -> Iterator[PhotoList]:
    """Yield the lists, with CVAT's subsets as their parts.

    CVAT writes `default.txt` for a subset of any name, and `cat_default.txt` for its labels.
    """
    signed = [each for each in lists if each.rows[0][2] is not None and not each.part]
    endings = {each.concept.rpartition("_")[2] for each in signed if "_" in each.concept}
    subsets = endings & {each.concept for each in lists if each.rows[0][2] is None}
    for each in lists:
        concept, _, subset = each.concept.rpartition("_")
        if subset in subsets and not each.part:
            each = replace(each, concept=concept, part=subset)
        is_unused = each.concept == "background" and all(row[2] == -1 for row in each.rows)
        if is_unused or (each.part in subsets and not each.concept):
            candidates.files.discard(each.name)
        else:
            yield each


def _rows(candidates: LabelCandidates, name: str) -> list[tuple[int, str, int | None]]:
    """Give no rows unless every line names one photo, all with a sign or all without."""
    try:
        lines = enumerate(read_text(candidates.folder / name).splitlines(), start=1)
    except InputError:
        return []
    index = candidates.index
    rows: list[tuple[int, str, int | None]] = []
    for number, line in ((n, text) for n, line in lines if (text := line.strip(' \t,;"'))):
        if not rows and means(KEY, line):
            continue
        signed = SIGNED.fullmatch(line) if line[-1] in "01" else None
        photo = signed[1].strip('"') if signed else line
        is_name = not SEVERAL_CELLS.search(photo) and index.could_name_photo(photo)
        if not (ONE_ID.fullmatch(photo) or is_name):
            return []
        if photo.isdecimal() and index.has(f"im{photo}") and not index.has(photo):
            photo = f"im{photo}"  # MIRFLICKR lists im6.jpg as 6
        rows.append((number, photo, int(signed[2].replace("−", "-")) if signed else None))
    return rows if len({sign is None for _, _, sign in rows}) == 1 else []


def _names_a_concept(found: PhotoList) -> bool:
    is_about_files = LABELS_NAME.match(found.concept) or means(KEY, found.concept)
    return bool(found.concept) and not is_about_files


def _by_part(lists: list[PhotoList]) -> dict[str, list[PhotoList]]:
    parts = defaultdict(list)
    for each in lists:
        parts[each.part].append(each)
    if "train" in parts:
        parts.pop("trainval", None)  # it repeats two others
    return parts


def _sheet(folder: str, part: str, lists: list[PhotoList], zero_is_difficult: bool) -> Sheet:
    present = (None, 1, 0) if zero_is_difficult else (None, 1)
    tags: dict[str, list[str]] = defaultdict(list)
    for each in lists:
        for _, photo, sign in each.rows:
            own = tags[photo]  # a photo that is marked as lacking it is labelled too
            if sign in present:
                own.append(each.concept)
    concepts = tuple(each.concept for each in lists)
    notes = [f"Each file lists the photos of a concept, such as {', '.join(islice(concepts, 3))}."]
    if zero_is_difficult and any(sign == 0 for each in lists for _, _, sign in each.rows):
        notes.append("A 0, which marks a difficult object, counts as present.")
    pattern = (f"{folder}/*_{part}.txt" if part else f"{folder}/*.txt").lstrip("/")
    entries = tuple(Entry(0, photo, tuple(own)) for photo, own in tags.items())
    return Sheet(pattern if lists[1:] else lists[0].name, entries, concepts, tuple(notes), folder)


def _part_sheet(folder: str, found: PhotoList) -> Sheet:
    entries = tuple(Entry(line, photo, (), PARTS[found.part]) for line, photo, _ in found.rows)
    return Sheet(found.name, entries, folder=folder, from_elsewhere=True)
