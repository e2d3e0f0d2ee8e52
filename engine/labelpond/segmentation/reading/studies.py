"""Turning DICOM series into named files, with one case for each study."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path, PurePosixPath
from posixpath import commonpath

from labelpond.errors import InputError, Problem
from labelpond.segmentation.reading.contrasts import TITLES, preference
from labelpond.segmentation.reading.formats import dicom
from labelpond.segmentation.reading.formats.rtstruct import NEEDS_SERIES
from labelpond.segmentation.reading.identities import HIDDEN, Identities
from labelpond.segmentation.reading.names import (
    MASK,
    UNNAMED,
    NamedFile,
    parse_name,
    place_of,
    split_role,
)
from labelpond.segmentation.reading.series import DicomContents, OutlineFile, Series
from labelpond.segmentation.reading.source import DICOM, RTSTRUCT, VolumeSource

Named = list[tuple[Series, NamedFile]]


def named_files(root: Path, found: DicomContents, identities: Identities) -> list[NamedFile]:
    """Name each series and outline. Series that are no volume are added to `found.problems`."""
    named = list(_named_series(found, identities))
    by_patient: dict[str, Named] = defaultdict(list)
    for series, file in named:
        by_patient[series.study.patient].append((series, file))
    masks = [_mask(root, each, by_patient[each.patient], identities) for each in found.outlines]
    return [*(file for _, file in named), *masks]


def _named_series(
    found: DicomContents, identities: Identities
) -> Iterator[tuple[Series, NamedFile]]:
    studies = [(_common_folder(study), study) for study in _studies(found.series)]
    visits: dict[PurePosixPath, dict[tuple[str, str], int]] = defaultdict(dict)
    for folder, study in studies:
        visits[folder].setdefault(study[0].study.visit, len(visits[folder]) + 1)
    unnamed: Counter[tuple[PurePosixPath, str]] = Counter()
    for folder, study in studies:
        stem = f"{HIDDEN}{visits[folder][study[0].study.visit]}" if len(visits[folder]) > 1 else ""
        has_contrasts = any(each.kind.role in TITLES for each in study)
        for each in sorted(study, key=lambda each: -len(each.slices)):
            label = f"{identities.redact(each.folder)} ({_title(each, study)})".strip()
            if not (source := _source(each, label, found)):
                continue
            kind, role = each.kind, each.kind.role
            if role == UNNAMED and not has_contrasts and not kind.unusable:
                unnamed[folder, stem] += 1
                role += f"-{count}" if (count := unnamed[folder, stem]) > 1 else ""
            rank = preference(kind, len(each.slices), each.acquisition.echo_ms or each.echo_number)
            file = NamedFile(source, folder, stem, role, rank, study=each.study)
            yield each, replace(file, set_aside=kind.unusable, second_role=kind.second_role)


def _studies(series: list[Series]) -> Iterator[list[Series]]:
    studies = defaultdict(list)
    for each in series:
        studies[each.study].append(each)
    for study in studies.values():
        # Some anonymisers give every patient the same ids. A repeated series betrays them.
        places = {(each.number, each.kind.role, _case_folder(each)) for each in study}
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


def _title(series: Series, study: list[Series]) -> str:
    title = f"series {series.number}" if series.number else "series"
    parts = [each for each in study if (each.uid, each.number) == (series.uid, series.number)]
    if len({each.acquisition.echo_ms for each in parts}) > 1:
        return f"{title}, TE {series.acquisition.echo_ms:g} ms"
    if len({each.echo_number for each in parts}) > 1:
        return f"{title}, echo {series.echo_number}"
    place = next(place for place, each in enumerate(parts, start=1) if each is series)
    return f"{title}, part {place}" if len(parts) > 1 else title


def _source(series: Series, label: str, found: DicomContents) -> VolumeSource | None:
    try:
        stack = dicom.stacked(list(series.slices.values()))
    except InputError as error:
        found.problems.append(Problem(label, series.kind.unusable or str(error)))
        return None
    if not series.kind.unusable:
        found.problems.extend(Problem(label, note) for note in stack.notes)
    paths = tuple(dict.fromkeys(each.path for each in stack.slices))
    *starts, total = accumulate((found.frame_counts[path] for path in paths), initial=0)
    first_frame = dict(zip(paths, starts, strict=True))
    frames = tuple(first_frame[each.path] + each.frame for each in stack.slices)
    notes = (*stack.notes, *series.kind.notes)
    return VolumeSource(paths, DICOM, label, None, notes, frames if len(frames) < total else ())


def _mask(root: Path, outline: OutlineFile, named: Named, identities: Identities) -> NamedFile:
    """Place a SEG or RTSTRUCT in its case.

    An outline joins the case of the series that it names. Without that, its path must say.
    """
    source = VolumeSource((root / outline.path,), outline.format, identities.redact(outline.path))

    def fit(pair: tuple[Series, NamedFile]) -> tuple[bool, int, bool, int]:
        series = pair[0]
        shared_path = commonpath([series.folder, outline.path])  # anonymisers may repeat UIDs
        is_named = series.uid in outline.references
        return is_named, len(shared_path), not series.kind.unusable, len(series.slices)

    fitting = [pair for pair in named if outline.references & {pair[0].uid, pair[0].space}]
    if not fitting:
        alone = replace(parse_name(PurePosixPath(outline.path), source), role=MASK)
        return replace(alone, set_aside=NEEDS_SERIES if outline.format == RTSTRUCT else "")
    _, scan = max(fitting, key=fit)
    source = replace(source, paths=(*source.paths, *scan.source.paths), frames=scan.source.frames)
    return NamedFile(source, scan.folder, scan.stem, MASK)
