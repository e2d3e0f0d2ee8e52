"""Volumes that are named after a scanner's protocol, as dcm2niix and Slicer name them.

Each gets its contrast from the classifier, and a stem without the protocol's words.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from labelpond.errors import InputError
from labelpond.segmentation.reading.acquisitions import acquisition_in_sidecar, read_sidecar
from labelpond.segmentation.reading.contrasts import TITLES, classify, preference
from labelpond.segmentation.reading.formats import read_geometry
from labelpond.segmentation.reading.names import BRAIN, MASK, UNNAMED, NamedFile
from labelpond.segmentation.reading.protocols import (
    CONTRAST_TERMS,
    VENDOR_TERMS,
    ProtocolWord,
    protocol_words,
    terms_in,
)
from labelpond.segmentation.reading.renaming import DAY_DIGITS, SEPARATORS, ParsedName, joined
from labelpond.segmentation.reading.source import DICOM, PICTURES, bare_name

# dcm2niix's default: the input's folder, the protocol, the time, the series, and what tells the
# series' files apart.
STAMPED = re.compile(r"(?P<start>.*)_(?P<time>\d{14})_\d+[a-z]?(?P<parts>[_ ].*)?")
ECHO = re.compile(r"_e(?:cho-)?(\d{1,3})(?!\d)")
CORRECTED = re.compile(r"_(Eq|Tilt)_\d")  # dcm2niix also writes the uncorrected volume


def with_contrasts(files: Sequence[NamedFile], sidecars: Collection[Path]) -> list[NamedFile]:
    """Classify the volumes among these files, and give those of one case the same stem."""
    by_stem: dict[tuple[PurePosixPath, str], set[str]] = defaultdict(set)
    by_folder: dict[Path, set[str]] = defaultdict(set)
    for file in (file for file in files if file.role in TITLES):
        by_stem[file.folder, file.stem.casefold()].add(file.role)
        by_folder[file.source.path.parent].add(file.role)
    parsed = []
    for file in files:
        if len(by_folder[file.source.path.parent]) > 1:  # then a folder `T1` is a time point
            file = replace(file, folder_role=UNNAMED)
        shares_stem = len(by_stem[file.folder, file.stem.casefold()]) > 1
        parsed.append(_parse_name(file, sidecars, shares_stem))
    return joined(parsed)


def _parse_name(file: NamedFile, sidecars: Collection[Path], shares_stem: bool) -> ParsedName:
    name = bare_name(file.source.path.name)
    if file.role in (MASK, BRAIN) or file.source.format in (DICOM, PICTURES):
        return ParsedName(file, file.stem, name)
    sidecar = file.source.path.with_name(f"{name}.json")
    fields = read_sidecar(sidecar) if sidecar in sidecars else {}
    if file.is_bids:
        named = _classified(file, fields, [file.role], UNNAMED) if file.role in TITLES else file
        return ParsedName(replace(named, rank=(*file.rank, *named.rank)), file.stem, name)
    chosen = file.folder_role
    if stamped := STAMPED.fullmatch(name):
        patient, protocol = _split_stamped(stamped["start"], file, fields)
        file = _classified(file, fields, [f"{protocol} {stamped['parts'] or ''}"], chosen)
        return ParsedName(file, patient, name, stamped["time"])
    if "SeriesNumber" in fields and (rest := _without_series(name, fields)) != name:
        day = re.sub(r"\D", "", str(fields.get("AcquisitionDateTime") or ""))[:DAY_DIGITS]
        return ParsedName(_classified(file, fields, [name], chosen), rest, name, day)
    words = _protocol_in(name)
    terms = frozenset().union(*(word.kinds for word in words))
    if shares_stem and not terms & {*VENDOR_TERMS, "derived"}:
        # Beside `P_T1_t2`, the start of `P_T1_flair` is the case's name, and no protocol.
        return ParsedName(_classified(file, fields, [file.role], chosen), file.stem, name)
    if not words:
        return ParsedName(_by_folder(file, fields, name), file.stem, name)
    file = _classified(file, fields, [" ".join(name[w.start : w.end] for w in words)], chosen)
    # `pre` and `post` are two visits, unless they tell two T1 scans apart.
    is_protocol = file.role in ("t1", "t1ce") or terms & VENDOR_TERMS
    kept = {"visit"} if is_protocol else {"visit", "enhanced", "unenhanced"}
    rest = name
    for word in reversed([word for word in words if not word.kinds & kept]):
        rest = rest[: word.start].rstrip(SEPARATORS) + rest[word.end :]
    return ParsedName(file, rest.strip(SEPARATORS), name, is_scanners=bool(terms & VENDOR_TERMS))


def _classified(
    file: NamedFile, fields: dict[str, Any], names: list[str], chosen: str
) -> NamedFile:
    scan = acquisition_in_sidecar(fields)
    kind = classify(scan, names, chosen)
    name = bare_name(file.source.path.name)
    rank = file.rank
    if fields or STAMPED.fullmatch(name) or terms_in(" ".join(names)) & VENDOR_TERMS:
        echo = scan.echo_ms or int(next(iter(ECHO.findall(name)), 0))
        rank = (*preference(kind, _slice_count(file), echo), not CORRECTED.search(name))
    return replace(
        file,
        source=replace(file.source, notes=(*file.source.notes, *kind.notes)),
        role=file.role if kind.role == UNNAMED else kind.role,
        rank=rank,
        set_aside=file.set_aside or kind.unusable,
        second_role=kind.second_role,
    )


def _by_folder(file: NamedFile, fields: dict[str, Any], name: str) -> NamedFile:
    """Classify a file whose name holds no contrast, as `p1/Ax T2 FLAIR/image.nii`."""
    if file.role != UNNAMED:
        return _classified(file, fields, [], file.folder_role) if fields else file
    folder = file.folder.name
    if not file.stem and terms_in(folder) & VENDOR_TERMS and len(file.folder.parts) > 1:
        file = replace(file, folder=file.folder.parent) if _protocol_in(folder) else file
        return _classified(file, fields, [folder], UNNAMED)
    return _classified(file, fields, [], UNNAMED) if fields else file


def _protocol_in(name: str) -> Sequence[ProtocolWord]:
    """Return the words from the last contrast on, with those that stand directly before it."""
    words = protocol_words(name)
    places = [place for place, word in enumerate(words) if word.kinds & CONTRAST_TERMS]
    if not places:
        return words if terms_in(name) & VENDOR_TERMS and terms_in(name) - VENDOR_TERMS else ()
    first = places[-1]
    while first and not name[words[first - 1].end : words[first].start].strip(SEPARATORS):
        first -= 1
    return words[first:]


def _split_stamped(start: str, file: NamedFile, fields: dict[str, Any]) -> tuple[str, str]:
    """Split what dcm2niix writes before the time into the input folder's name and the protocol."""
    patient = _without_series(start, fields)
    if patient == start:
        words = protocol_words(start)
        patient = start[: words[0].start] if words else start
        known = [part for part in file.folder.parts if patient.startswith(f"{part}_")]
        numbered = re.match(r".*\d[^\W_]*", patient)  # later words belong to the protocol
        patient = max(known, key=len) if known else numbered[0] if numbered else patient
    return patient.strip(SEPARATORS), start.removeprefix(patient)


def _without_series(name: str, fields: dict[str, Any]) -> str:
    """Remove from a name the protocol and the series' number that its sidecar gives."""
    rest = name
    texts = (str(fields.get(key) or "")[:200] for key in ("ProtocolName", "SeriesDescription"))
    for text in sorted(texts, key=len, reverse=True):
        if pieces := re.findall(r"[^\W_]+", text):
            protocol = r"(?<![^\W_])" + r"[\W_]*".join(pieces) + r"(?![^\W_])[+*)]?"
            rest = re.sub(protocol, "", rest, count=1)
    number = re.escape(str(fields.get("SeriesNumber")))
    if rest != name or re.fullmatch(rf"0*{number}(_.*)?", name):
        parts = r"(_(e\d+|ph|real|imaginary|ADC|Eq_\d|Tilt_\d))*$"
        rest = re.sub(rf"(^|_)0*{number}[a-z]?{parts}|^0*{number}_", "", rest, count=1)
    return name if rest == name else rest.strip(SEPARATORS)


def _slice_count(file: NamedFile) -> int:
    try:
        return read_geometry(file.source).shape[2]
    except InputError:  # loading the case will say why
        return 0
