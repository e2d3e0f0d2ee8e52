"""Sorting DICOM files into series, and finding the files that outline them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from labelpond.errors import InputError, Problem
from labelpond.progress import Progress
from labelpond.segmentation.reading.acquisitions import acquisition_in_header
from labelpond.segmentation.reading.contrasts import Acquisition, Classification, classify
from labelpond.segmentation.reading.formats import dicom_frames
from labelpond.segmentation.reading.identities import HIDDEN, Identities
from labelpond.segmentation.reading.names import MASK, Study, place_of
from labelpond.segmentation.reading.source import DICOM_SEG, RTSTRUCT

PLACEHOLDER = re.compile(
    r"[\W0_x]*|anon[a-z_ ]*|unknown|none|removed|patient ?(id)?", re.IGNORECASE
)
OUTLINE_FORMATS = {"SEG": DICOM_SEG, "RTSTRUCT": RTSTRUCT}


@dataclass
class Series:
    """The slices of one series that share a direction, an echo and a type of image."""

    folder: str
    study: Study
    uid: str
    space: str  # the UID of its frame of reference
    number: str
    echo_number: int
    acquisition: Acquisition
    slices: dict[Any, dicom_frames.Slice] = field(default_factory=dict)

    @cached_property
    def kind(self) -> Classification:
        chosen = place_of(PurePosixPath(self.folder))[1]
        if chosen == MASK:
            return Classification(MASK)
        return classify(self.acquisition, [self.folder.rpartition("/")[2]], chosen)


@dataclass(frozen=True)
class OutlineFile:
    """A SEG or RTSTRUCT file."""

    path: str
    format: str
    patient: str
    references: frozenset[str]  # the UIDs of the series and frames of reference that it names


@dataclass(frozen=True)
class DicomContents:
    series: list[Series]
    outlines: list[OutlineFile]
    frame_counts: dict[Path, int]
    problems: list[Problem]


def sort_dicom(
    root: Path, paths: Sequence[str], identities: Identities, progress: Progress
) -> DicomContents:
    """Sort DICOM files into series and outlines, and teach `identities` whom they name."""
    series: dict[Any, Series] = {}
    outlines, frame_counts = [], {}
    faults: dict[tuple[str, str], list[str]] = defaultdict(list)
    recognised: set[str] = set()
    for done, path in enumerate(paths):
        progress(done / len(paths))
        folder = path.rpartition("/")[0]
        try:
            with dicom_frames.quietly():
                header = dicom_frames.read_header(root / path)
                study = _study_of(header, identities.learn(header))
                recognised.update([folder] if "PatientID" in header else [])
                if format := OUTLINE_FORMATS.get(str(header.get("Modality"))):
                    outlines.append(OutlineFile(path, format, study.patient, _references(header)))
                elif "DirectoryRecordSequence" not in header:  # a DICOMDIR only names people
                    frame_counts[root / path] = _add(series, folder, study, root / path, header)
        except InputError as error:
            faults[folder, str(error)].append(path)
        except Exception:  # pydicom fails in many ways, and its messages quote the header
            faults[folder, "The DICOM file is damaged."].append(path)
    problems = [
        # Without a header to compare with, any part of a path could be a patient's name.
        Problem(identities.redact(first) if folder in recognised else HIDDEN, reason + _more(rest))
        for (folder, reason), (first, *rest) in faults.items()
    ]
    return DicomContents(list(series.values()), outlines, frame_counts, problems)


def _more(others: list[str]) -> str:
    return f" So it is with {len(others):,} more beside it." if others else ""


def _study_of(header: Any, patient: str) -> Study:
    date, patient_id = str(header.get("StudyDate") or ""), str(header.get("PatientID") or "")
    is_identified = not PLACEHOLDER.fullmatch(patient_id)
    return Study(patient, date, str(header.get("StudyInstanceUID")), is_identified)


def _references(header: Any) -> frozenset[str]:
    uids = [header.get("FrameOfReferenceUID")]
    uids += [each.get("SeriesInstanceUID") for each in header.get("ReferencedSeriesSequence", ())]
    for space in header.get("ReferencedFrameOfReferenceSequence", ()):
        uids.append(space.get("FrameOfReferenceUID"))
        for study in space.get("RTReferencedStudySequence", ()):
            uids += [each.SeriesInstanceUID for each in study.get("RTReferencedSeriesSequence", ())]
    return frozenset(str(uid) for uid in uids if uid)


def _add(series: dict[Any, Series], folder: str, study: Study, path: Path, header: Any) -> int:
    """Put each of a file's frames into its series, and count them."""
    frames = dicom_frames.frames_in(header)
    slices = [dicom_frames.slice_of(path, place, frame) for place, frame in enumerate(frames)]
    number, echo = (str(header.get(key) or "") for key in ("SeriesNumber", "EchoNumbers"))
    uid = str(header.get("SeriesInstanceUID"))
    for frame, each in zip(frames, slices, strict=True):
        scan = acquisition_in_header(frame)
        facing = int(abs(each.steps[2]).argmax())  # a survey holds several directions
        # Some scanners vary the echo time a little from slice to slice.
        part = (echo, 0 if echo else round(scan.echo_ms), scan.image_type, each.size, facing)
        key = (folder, study.patient, uid, number, *part)
        if key not in series:
            series[key] = Series(
                folder,
                study,
                uid,
                str(header.get("FrameOfReferenceUID")),
                number if number.isdecimal() else "",
                int(echo) if echo.isdecimal() else 0,
                scan,
            )
        image = header.get("SOPInstanceUID") or path, each.frame, each.position.tobytes()
        series[key].slices.setdefault(image, each)  # a second copy of a file adds nothing
    return len(frames)
