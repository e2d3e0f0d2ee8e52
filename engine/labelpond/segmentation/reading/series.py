"""Sorting DICOM files into series, and series into patients' visits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from posixpath import commonpath
from typing import Any

from labelpond.errors import InputError, Problem
from labelpond.progress import Progress
from labelpond.segmentation.reading.formats import dicom
from labelpond.segmentation.reading.identities import HIDDEN, Identities
from labelpond.segmentation.reading.names import MASK, UNNAMED, NamedFile, place_of, split_role
from labelpond.segmentation.reading.source import DICOM, VolumeSource

DESCRIBED = {  # scanners run words together, as in `t2_tirm_tra_dark-fluid` and `AxT1+C`
    "t1": r"t1|mp-?rage|spgr|bravo",
    "flair": r"flair|dark.?fluid",
    "t2": r"t2(?!\*|.?star)",
}
ENHANCED = re.compile(r"\+ ?c|c ?\+|post|gad|t1w?.?c(?![a-z])|t1w?.?(ce|gd)|(?<![a-z])(ce|gd|km)\b")
PLACEHOLDER = re.compile(
    r"[\W0_x]*|anon[a-z_ ]*|unknown|none|removed|patient ?(id)?", re.IGNORECASE
)
SCOUT = re.compile(r"locali[sz]er|scout|survey")


@dataclass
class Series:
    folder: str
    visit: tuple[int, str]  # the patient and the day, as far as the headers tell them apart
    study: str
    number: str
    role: str
    is_scout: bool
    is_followable: bool  # its patient id and date can tell that patient's visits
    slices: dict[Any, dicom.Slice] = field(default_factory=dict)


def find_series(
    root: Path, paths: Sequence[str], identities: Identities, progress: Progress
) -> tuple[list[NamedFile], list[Problem]]:
    series: dict[Any, Series] = {}
    faults: dict[tuple[str, str], list[str]] = defaultdict(list)
    recognised: set[str] = set()
    for done, path in enumerate(paths):
        progress(done / len(paths))
        folder = path.rpartition("/")[0]
        try:
            with dicom.quietly():
                header = dicom.read_header(root / path)
                patient = identities.learn(header)
                recognised.update([folder] if "PatientID" in header else [])
                _add(series, folder, patient, header, dicom.slices_in(root / path, header))
        except InputError as error:
            faults[folder, str(error)].append(path)
        except Exception:  # pydicom fails in many ways, and its messages quote the header
            faults[folder, "The DICOM file is damaged."].append(path)
    problems = [
        # Without a header to compare with, any part of a path could be a patient's name.
        Problem(identities.redact(first) if folder in recognised else HIDDEN, reason + _more(rest))
        for (folder, reason), (first, *rest) in faults.items()
    ]
    return list(_named(list(series.values()), identities, problems)), problems


def _more(others: list[str]) -> str:
    return f" So it is with {len(others):,} more beside it." if others else ""


def _add(
    series: dict[Any, Series], folder: str, patient: int, header: Any, slices: list[dicom.Slice]
) -> None:
    first, number = slices[0], str(header.get("SeriesNumber") or "")
    kinds = (str(header.get(key)) for key in ("SeriesInstanceUID", "EchoNumbers", "ImageType"))
    facing = int(abs(first.steps[2]).argmax())  # a survey holds several directions
    key = (folder, patient, number, first.size, facing, *kinds)
    if key not in series:
        text = f"{header.get('SeriesDescription') or header.get('ProtocolName') or ''}".lower()
        series[key] = Series(
            folder,
            (patient, str(header.get("StudyDate"))),
            str(header.get("StudyInstanceUID")),
            number if number.isdecimal() else "",
            _role(text, folder, bool(header.get("ContrastBolusAgent"))),
            bool(SCOUT.search(f"{text} {header.get('ImageType')}".lower())),
            bool(header.get("StudyDate"))
            and not PLACEHOLDER.fullmatch(str(header.get("PatientID") or "")),
        )
    for each in slices:  # a second copy of a file adds nothing
        image = header.get("SOPInstanceUID") or each.path, each.frame, each.position.tobytes()
        series[key].slices.setdefault(image, each)


def _role(description: str, folder: str, has_agent: bool) -> str:
    """By its folder's name, which a person chose, or else by the scanner's description."""
    role = split_role(folder.rpartition("/")[2])[1]
    if role in (UNNAMED, MASK):
        role = place_of(PurePosixPath(folder))[1]
    if role != UNNAMED:
        return role
    role = next((r for r, words in DESCRIBED.items() if re.search(words, description)), UNNAMED)
    enhanced = ENHANCED.search(description.replace("_", " ")) or has_agent
    return "t1ce" if role == "t1" and enhanced and "pre" not in description else role


def _named(
    series: list[Series], identities: Identities, problems: list[Problem]
) -> Iterator[NamedFile]:
    studies = [(_common_folder(study), study) for study in _studies(series)]
    visits: dict[PurePosixPath, dict[tuple[int, str], int]] = defaultdict(dict)
    for folder, study in studies:
        visits[folder].setdefault(study[0].visit, len(visits[folder]) + 1)
    unnamed: Counter[tuple[PurePosixPath, str]] = Counter()
    for folder, study in studies:
        stem = f"{HIDDEN}{visits[folder][study[0].visit]}" if len(visits[folder]) > 1 else ""
        has_contrasts = any(each.role not in (UNNAMED, MASK) for each in study)
        for each in sorted(study, key=lambda each: -len(each.slices)):
            if source := _source(each, identities, problems):
                role = each.role
                if role == UNNAMED and not has_contrasts:
                    unnamed[folder, stem] += 1
                    role += f"-{count}" if (count := unnamed[folder, stem]) > 1 else ""
                visit = each.visit if each.is_followable else None
                yield NamedFile(source, folder, stem, role, rank=-len(each.slices), visit=visit)


def _studies(series: list[Series]) -> Iterator[list[Series]]:
    studies = defaultdict(list)
    for each in series:
        studies[each.visit, each.study].append(each)
    for study in studies.values():
        # Some anonymisers give every patient the same ids. A repeated series betrays them.
        places = {(each.number, each.role, _case_folder(each)) for each in study}
        if len(places) == len({(number, role) for number, role, _ in places}):
            yield study
        else:
            by_folder = defaultdict(list)
            for each in study:
                by_folder[_case_folder(each)].append(each)
            yield from by_folder.values()


def _case_folder(series: Series) -> PurePosixPath:
    folder = PurePosixPath(series.folder)
    stem, role = split_role(folder.name)
    is_one_contrast = role != UNNAMED and (not stem or len(folder.parts) > 1)
    return place_of(folder.parent if is_one_contrast else folder)[0]


def _common_folder(study: list[Series]) -> PurePosixPath:
    return PurePosixPath(commonpath([_case_folder(each) for each in study]))


def _source(series: Series, identities: Identities, problems: list[Problem]) -> VolumeSource | None:
    name = f"series {series.number}" if series.number else "series"
    label = f"{identities.redact(series.folder)} ({name})".strip()
    try:
        if series.is_scout:
            raise InputError("A localiser is not a structural scan.")
        stack = dicom.stacked(list(series.slices.values()))
    except InputError as error:
        problems.append(Problem(label, str(error)))
        return None
    problems.extend(Problem(label, note) for note in stack.notes)
    paths = tuple(dict.fromkeys(each.path for each in stack.slices))
    return VolumeSource(paths, DICOM, label, notes=stack.notes)
