"""Giving one stem to a case's files, where each has its own protocol, number or ending."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from labelpond.segmentation.reading.contrasts import TITLES
from labelpond.segmentation.reading.names import BRAIN, MASK, UNNAMED, NamedFile
from labelpond.segmentation.reading.source import DICOM, PICTURES, bare_name

SEPARATORS = "-_. "
UNCHANGED = (DICOM, PICTURES)  # whose files are grouped by their headers and numbers
DAY_DIGITS = 8
COPY_NUMBER = re.compile(r" ?\(\d+\)$")  # which a browser adds to a second download
SERIES_NUMBER = re.compile(r"^\d{1,4}([-_.: ]+|$)|[-_ ]\d{1,4}$")
PROCESSED = re.compile(
    r"(^|[-_. ])(bias|n4|corrected|(un|skull[-_]?)?stripped|brain|bet|reg|registered)$", re.I
)


@dataclass(frozen=True)
class ParsedName:
    file: NamedFile
    rest: str  # of its name, without a protocol's words
    name: str
    time: str | None = None  # YYYYMMDDhhmmss or less of it, if dcm2niix is known to have named it
    is_scanners: bool = False  # its name has a vendor's words, so a number may be its series'


def joined(parsed: list[ParsedName]) -> list[NamedFile]:
    """Return the files, in which those of one case have one stem. Masks follow their scans."""
    places = [p for p, each in enumerate(parsed) if each.file.source.format not in UNCHANGED]
    files = [each.file for each in parsed]
    scans = [p for p in places if files[p].role not in (MASK, BRAIN)]
    for family in _families(parsed, scans, lambda place: parsed[place].rest):
        stems_differ = len({files[place].stem for place in family}) > 1
        for place, visit in zip(family, _visits([parsed[p] for p in family]), strict=True):
            if stems_differ or parsed[place].time is not None:
                stem = "_".join(filter(None, (parsed[place].rest, visit)))
                files[place] = replace(files[place], stem=stem)
    _follow_scans(parsed, files, scans)
    _join_numbered(parsed, files, places)
    _join_processed(files, scans)
    return files


def _families(
    parsed: list[ParsedName], places: list[int], key: Callable[[int], str]
) -> Iterator[list[int]]:
    families = defaultdict(list)
    for place in places:
        families[parsed[place].file.folder, key(place).casefold()].append(place)
    yield from families.values()


def _visits(family: list[ParsedName]) -> list[str]:
    """Tell apart the studies of files that start alike: by day, or by time if a contrast repeats.

    dcm2niix starts every name with its input folder's, which may hold many patients.
    """
    times = [each.time or "" for each in family]
    scans = {(time, each.file.role) for time, each in zip(times, family, strict=True)}
    scans = {(time, role) for time, role in scans if role in TITLES}
    by_day = {(time[:DAY_DIGITS], role) for time, role in scans}
    # Where each series has a time of its own, a repeated contrast is only a second attempt.
    are_series_times = len(dict(scans)) == len(scans) and len({role for _, role in scans}) > 1
    if len(by_day) == len(scans) or are_series_times:
        times = [time[:DAY_DIGITS] for time in times]
    return times if len(set(times) - {""}) > 1 else [""] * len(times)


def _follow_scans(parsed: list[ParsedName], files: list[NamedFile], scans: list[int]) -> None:
    """Give a mask that is named after a scan that scan's new stem."""
    stems = {
        (files[place].folder, old.casefold()): files[place].stem
        for place in scans
        for old in (parsed[place].name, parsed[place].file.stem)
    }
    for place, file in enumerate(files):
        if file.role in (MASK, BRAIN):
            stem = stems.get((file.folder, file.stem.casefold()), file.stem)
            files[place] = replace(file, stem=stem)


def _join_numbered(parsed: list[ParsedName], files: list[NamedFile], places: list[int]) -> None:
    """Join files whose numbers count series or downloads.

    If a role repeats, they count patients.
    """

    def unnumbered(place: int) -> str:
        if parsed[place].is_scanners and parsed[place].time is None:
            return SERIES_NUMBER.sub("", COPY_NUMBER.sub("", parsed[place].rest), count=1)
        return COPY_NUMBER.sub("", files[place].stem)

    for family in _families(parsed, places, unnumbered):
        used = {(files[p].role, files[p].stem) for p in family if not files[p].set_aside}
        if len(used) == len({role for role, _ in used}) > 1:
            for place, stem in [(place, unnumbered(place)) for place in family]:
                files[place] = replace(files[place], stem=stem)


def _join_processed(files: list[NamedFile], scans: list[int]) -> None:
    """Join a spare version such as `a_flair_bias` to the case of `a_flair`."""
    cases = {(files[place].folder, files[place].stem.casefold()) for place in scans}
    for place in scans:
        file = files[place]
        stem = PROCESSED.sub("", file.stem)
        is_last = PROCESSED.search(bare_name(file.source.path.name))
        if is_last and file.role != UNNAMED and (file.folder, stem.casefold()) in cases:
            files[place] = replace(file, stem=stem, rank=(float("inf"),))
