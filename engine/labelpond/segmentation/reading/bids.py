"""BIDS: a case for each subject and session, with masks from its derivatives."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from labelpond.segmentation.reading.names import BRAIN, MASK, NamedFile, role_of
from labelpond.segmentation.reading.source import VolumeSource, bare_name

CASE = re.compile(r"sub-[a-z0-9]+(_ses-[a-z0-9]+)?(?=_)", re.IGNORECASE)
FOLDER = re.compile(r"sub-.*|derivatives|raw_?data")
ENHANCED = re.compile(r"_ce-(?!no|pre)", re.IGNORECASE)
SPACE = re.compile(r"_space-(?!orig|t1w|t2w|flair|native|anat|individual)([a-z0-9]+)", re.I)
LESION = re.compile(r"lesion|tumou?r|label-l_|manual|_(roi|msk)$", re.IGNORECASE)
PIPELINE = re.compile(r"([fsd]mri|qsi|asl)prep|(free|fast)surfer|nibabies|mriqc", re.IGNORECASE)
NOT_A_REFERENCE = "It is a preprocessing tool's own segmentation, not a reference mask."


def parse_bids(path: PurePosixPath, source: VolumeSource) -> NamedFile | None:
    """Place a file that is named and stored as BIDS says. Return None for any other."""
    name = bare_name(path.name)
    if not ((case := CASE.match(name)) and any(map(FOLDER.fullmatch, path.parent.parts))):
        return None
    top = next(place for place, part in enumerate(path.parts) if FOLDER.fullmatch(part))
    rest = name[case.end() :]
    role, is_derived = role_of(rest), "derivatives" in path.parts
    file = NamedFile(source, PurePosixPath(*path.parts[:top], case[0]), case[0], role, is_bids=True)
    is_automatic = any(map(PIPELINE.match, path.parent.parts)) and not LESION.search(rest)
    if rest.endswith("_probseg") or (role == MASK and is_automatic):
        return replace(file, role=MASK, set_aside=NOT_A_REFERENCE)
    if role == MASK:
        return replace(file, rank=(not LESION.search(rest), bool(SPACE.search(rest))))
    if role == BRAIN:
        return replace(file, rank=(path.parent.name != "anat", bool(SPACE.search(rest))))
    return replace(
        file,
        role="t1ce" if role == "t1" and ENHANCED.search(rest) else role,
        rank=(is_derived, bool(SPACE.search(rest))),
        set_aside="It is a phase image." if re.search("_part-(phase|imag)", rest) else "",
    )


def in_one_space(files: Sequence[NamedFile]) -> Iterator[NamedFile]:
    """Set aside what was warped to a template, unless the case's preferred scan was too."""
    scans: dict[PurePosixPath, list[NamedFile]] = defaultdict(list)
    for file in files:
        if file.is_bids and file.role not in (MASK, BRAIN) and not file.set_aside:
            scans[file.folder].append(file)
    for file in files:
        main = min(scans[file.folder], key=lambda scan: scan.rank, default=file)
        if file.is_bids and not file.set_aside and _space(file) and _space(file) != _space(main):
            file = replace(file, set_aside="It lies in a template's space, and its case does not.")
        yield file


def _space(file: NamedFile) -> str:
    found = SPACE.search(file.source.path.name)
    return found[1] if found else ""
