"""Reading everything as an import does, and keeping only a description."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from labelpond.annotation.labels import Answer, Labels, Split
from labelpond.annotation.reading import ReadingOptions, decode_photo, read_collection, read_labels
from labelpond.annotation.reading.collection import AS_FOUND, NoPhotos
from labelpond.annotation.reading.photos import has_photo_content, has_photo_suffix
from labelpond.archives import is_archive, unpack
from labelpond.errors import InputError, Problem
from labelpond.inspection.kinds import Kind, detect_kind
from labelpond.parallel import chunked, map_on_cores
from labelpond.progress import Progress, unreported
from labelpond.segmentation.reading import CaseFiles, load_case, match_masks, survey_scans
from labelpond.segmentation.reading.cases import extent_of

# Enough work to be worth starting a process for.
PHOTOS_PER_CHUNK, CASES_PER_CHUNK = 2500, 25
CHECKED_SIDE = 64


@dataclass(frozen=True)
class PhotoItem:
    path: str
    labels: list[str] | None  # paths such as `animal|cat`; None if it is unlabelled


@dataclass(frozen=True)
class CaseItem:
    case: str
    contrasts: list[str]
    shape: tuple[int, ...]
    spacing: tuple[float, ...] | None
    has_mask: bool


@dataclass(frozen=True)
class Findings:
    kind: Kind
    items: Sequence[PhotoItem | CaseItem]
    problems: Sequence[Problem]
    notes: Sequence[str] = ()


def inspect(
    path: Path,
    labels: Path | None = None,
    *,
    kind: Kind | None = None,
    options: ReadingOptions = AS_FOUND,
    progress: Progress = unreported,
) -> Findings:
    """Read a folder, archive or file as an import would, and describe what it holds.

    `labels` are photos' labels in any format, or a folder of scans' masks.
    """
    if not is_archive(path):
        if (kind or detect_kind(path)) == "scans":
            return _scans(path, labels, progress)
        return _photos(path, labels, options, progress)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, path.name.partition(".")[0] or "upload")
        problems = unpack(path, folder)
        found = inspect(folder, labels, kind=kind, options=options, progress=progress)
        if problems and found.kind == "scans":
            redact = survey_scans(folder).redact
            problems = [replace(problem, path=redact(problem.path)) for problem in problems]
    return replace(found, problems=[*problems, *found.problems])


def _photos(
    path: Path, labels: Path | None, options: ReadingOptions, progress: Progress
) -> Findings:
    if path.is_file() and (has_photo_suffix(path.name) or has_photo_content(path)):
        if fault := _faults(path.parent, [path.name]):
            raise InputError(f"{path.name}: {fault[0].reason}")
        return Findings("photos", [PhotoItem(path.name, None)], [])
    try:
        if path.is_file():
            raise NoPhotos
        found = read_collection(path, train=labels, options=options, test_share=0)
        chunks = chunked(found.photos, PHOTOS_PER_CHUNK)
        faults = list(chain(*map_on_cores(partial(_faults, found.root), chunks, progress)))
        notes = found.notes
    except NoPhotos:
        found, faults = read_labels(labels or path, options), []
        notes = ("No photos were found, so these are the labels alone.", *found.notes)
    unreadable, truth = {fault.path for fault in faults}, found.labels
    items = [
        PhotoItem(photo, None if truth.split[row] == Split.UNLABELLED else _stated_tags(truth, row))
        for row, photo in enumerate(found.photos)
        if photo not in unreadable
    ]
    return Findings("photos", items, [*faults, *found.problems], notes)


def _stated_tags(labels: Labels, row: int) -> list[str]:
    start, end = labels.stated.indptr[row : row + 2]
    columns = labels.stated.indices[start:end][labels.stated.data[start:end] == Answer.YES]
    return [labels.tree.path_names[column] for column in columns.tolist()]


def _faults(root: Path, photos: Sequence[str]) -> list[Problem]:
    faults = []
    for photo in photos:
        try:
            decode_photo(root / photo, CHECKED_SIDE)
        except InputError as error:
            faults.append(Problem(photo, str(error)))
    return faults


def _scans(path: Path, labels: Path | None, progress: Progress) -> Findings:
    survey = survey_scans(path)
    cases, problems = survey.cases, survey.problems
    if labels:
        names = [case.name for case in cases]
        masks, unmatched = match_masks(labels, names, known_labels=survey.label_names)
        cases = [replace(case, mask=masks.get(case.name, case.mask)) for case in cases]
        problems += [Problem(survey.redact(each.path), each.reason) for each in unmatched]
    found = list(map_on_cores(_checked, chunked(cases, CASES_PER_CHUNK), progress))
    return Findings(
        "scans",
        [item for each in found for item in each.items],
        problems + [problem for each in found for problem in each.problems],
        [note for each in found for note in each.notes],
    )


def _checked(cases: Sequence[CaseFiles]) -> Findings:
    items, problems, notes = [], [], []
    for files in cases:
        try:
            case = load_case(files)
        except InputError as error:
            problems.append(Problem(files.name, str(error)))
            continue
        main = extent_of(next(iter(case.scans.values())))
        items.append(CaseItem(case.name, [*case.scans], main.shape, main.spacing, bool(case.mask)))
        notes += [f"{case.name}: {note}" for note in case.notes]
    return Findings("scans", items, problems, notes)
