"""What a file's path says about the case that it belongs to, and its part in it."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePosixPath

from labelpond.segmentation.reading.source import SUFFIX, VolumeSource

MASK, BRAIN, UNNAMED = "mask", "brain", "scan"
ROLES = ("flair", "t2", "t1", "t1ce", UNNAMED, BRAIN, MASK)  # in the order of a case's files
WORDS = {
    "flair": r"(t2w?[-_ ]?)?flair|t2f",
    "t2": r"t2w?",
    "t1ce": r"t1w?[-_ ]?(ce|c|gd|post)",
    "t1": r"t1[wn]?",
    MASK: r"d?seg|segm|segmentation|mask|labels?|gt|(ground[-_ ]?)?truth|roi",
}
ROLE_WORD = re.compile(
    r"(^|[-_. ])(" + "|".join(f"(?P<{r}>{w})" for r, w in WORDS.items()) + r")(?=$|[-_. ])",
    re.IGNORECASE,
)
PLAIN_WORD = r"(image|img|imaging|volume|scan)"
LAST_PLAIN_WORD = re.compile(rf"(^|[-_. ]){PLAIN_WORD}$", re.IGNORECASE)
FIRST_PLAIN_WORD = re.compile(rf"^{PLAIN_WORD}[-_. ]?", re.IGNORECASE)
BRAIN_MASK = re.compile(r"(desc-)?(brain|(?<![a-z])bet)[-_. ]?mask", re.IGNORECASE)
SCAN_FOLDER = re.compile(r"(image|img|scan|volume|slice|dicom)s?|images(tr|ts|val)", re.IGNORECASE)
MASK_FOLDER = re.compile(r"(mask|seg|segmentation|annotation)s|labels(tr|ts|val)", re.IGNORECASE)
BIDS_CASE = re.compile(r"sub-[a-z0-9]+(_ses-[a-z0-9]+)?(?=_)", re.IGNORECASE)
BIDS_FOLDER = re.compile(r"sub-.*|derivatives|rawdata")
BIDS_ENHANCED = re.compile(r"_ce-(?!no|pre)", re.IGNORECASE)


@dataclass(frozen=True)
class NamedFile:
    source: VolumeSource
    folder: PurePosixPath  # without the folders that only sort files by role
    stem: str  # the name without its suffix and the word for its role
    role: str
    rank: int | None = None  # among repeated scans of one contrast, the lowest is used
    numbers: tuple[int, ...] = ()  # of a stack's slices
    visit: tuple[int, str] | None = None  # a number for its DICOM patient, and the study's date


def parse_name(path: PurePosixPath, source: VolumeSource) -> NamedFile:
    name = SUFFIX.sub("", path.name)
    stem, role = split_role(name)
    if BRAIN_MASK.search(name):
        return _brain_mask(path.with_name(BRAIN_MASK.sub("", name).strip("-_. ") + ".nii"), source)
    if (case := BIDS_CASE.match(name)) and any(map(BIDS_FOLDER.fullmatch, path.parent.parts)):
        top = next(at for at, part in enumerate(path.parts) if BIDS_FOLDER.fullmatch(part))
        role = "t1ce" if role == "t1" and BIDS_ENHANCED.search(name) else role
        rank = None if role == MASK else int("derivatives" in path.parts)
        return NamedFile(source, PurePosixPath(*path.parts[:top], case[0]), case[0], role, rank)
    folder, folder_role = place_of(path.parent)
    role = folder_role if folder_role == MASK or role == UNNAMED else role
    return NamedFile(source, folder, LAST_PLAIN_WORD.sub("", stem), role)


def _brain_mask(scan_path: PurePosixPath, source: VolumeSource) -> NamedFile:
    """It is placed as the scan that it is named after. Of several, the main scan's is used."""
    scan = parse_name(scan_path, source)
    return replace(scan, role=BRAIN, rank=ROLES.index(scan.role))


@lru_cache(maxsize=1024)
def place_of(folder: PurePosixPath) -> tuple[PurePosixPath, str]:
    """The folder without parts such as `images` and `flair`, and the role that those give."""
    kept, role = [], UNNAMED
    for part in folder.parts:
        stem, named = split_role(part)
        if MASK_FOLDER.fullmatch(part):
            role = MASK
        elif not stem:
            role = role if role == MASK else named
        elif not SCAN_FOLDER.fullmatch(part):
            kept.append(part)
    return PurePosixPath(*kept), role


def split_role(name: str) -> tuple[str, str]:
    """The last such word counts: `P_T1_flair` is the FLAIR of `P_T1`."""
    words = list(ROLE_WORD.finditer(name))
    if not words:
        return name, UNNAMED
    word = next((word for word in reversed(words) if word[MASK]), words[-1])
    stem = (name[: word.start()] + name[word.end() :]).strip("-_. ")
    return stem, next(role for role in WORDS if word[role])
