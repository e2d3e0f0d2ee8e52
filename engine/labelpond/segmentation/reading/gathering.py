"""Every scan and mask in a folder, before they are grouped into cases."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path, PurePosixPath
from posixpath import commonpath, dirname

from labelpond.errors import InputError, Problem
from labelpond.files import listing
from labelpond.progress import Progress, unreported
from labelpond.segmentation.reading import channels
from labelpond.segmentation.reading.bids import parse_bids
from labelpond.segmentation.reading.formats import read_segments, read_volume
from labelpond.segmentation.reading.identities import Identities
from labelpond.segmentation.reading.names import (
    BRAIN,
    BRAIN_MASK,
    MASK,
    NamedFile,
    parse_name,
    place_of,
)
from labelpond.segmentation.reading.series import sort_dicom
from labelpond.segmentation.reading.source import (
    ANALYZE,
    DICOM,
    ITK,
    PICTURES,
    SLICER,
    VolumeSource,
    bare_name,
    folder_of,
    format_named,
)
from labelpond.segmentation.reading.stacks import stack_pictures
from labelpond.segmentation.reading.studies import named_files
from labelpond.segmentation.reading.values import holds_intensities

SIDECAR = re.compile(r"(\.(json|bval|bvec|mat|mrml)|(^|/)(changes|participants.tsv))$", re.I)
NOT_A_SCAN = "Not a scan (NIfTI, DICOM, NRRD, MHA, Analyze, MGZ, PNG or TIFF)."
MATLAB = "MATLAB files are not read. Convert them to NIfTI, for instance with niftiwrite."


@dataclass(frozen=True)
class GatheredFiles:
    files: list[NamedFile]
    problems: list[Problem]
    identities: Identities
    description: channels.DatasetJson
    sidecars: set[Path]  # the JSON files, which may describe scans
    has_dicom: bool


def gather(
    root: Path, confined: bool, stack_slices: bool | None, progress: Progress
) -> GatheredFiles:
    """Find every scan and mask under `root`, and the problems of the files that are left out."""
    folder, identities = folder_of(root), Identities()
    paths, skipped = listing(root, confined) if folder == root else ([root.name], [])
    formats = {path: scan_format(folder, path) for path in paths}
    dicom_paths = [path for path, format in formats.items() if format == DICOM]
    dicom = sort_dicom(folder, dicom_paths, identities, progress)
    files, problems = named_files(folder, dicom, identities), dicom.problems
    description = _description(folder, paths, skipped)
    readable = _readable(folder, formats, skipped, {problem.path for problem in skipped})
    named = list(_named(folder, {path: formats[path] or "" for path in readable}, identities))
    named = channels.with_numbered_channels(named, description.contrasts)
    if files:
        named = list(_without_conversions(named, problems))
    files += [file for file in named if file.source.format != PICTURES]
    files += stack_pictures([f for f in named if f.source.format == PICTURES], stack_slices)
    problems += [Problem(identities.redact(each.path), each.reason) for each in skipped]
    sidecars = {folder / path for path in paths if path.endswith(".json")}
    if folder != root:
        sidecars = {root.with_name(f"{bare_name(root.name)}.json")}
    return GatheredFiles(files, problems, identities, description, sidecars, bool(dicom_paths))


def scan_format(folder: Path, path: str) -> str | None:
    """Tell a file's format by its name, or by its content for DICOM, which often has no suffix."""
    if (named := format_named(path)) or SIDECAR.search(path):
        return named
    try:
        with (folder / path).open("rb") as file:
            return DICOM if file.read(132)[128:] == b"DICM" else None
    except OSError:
        return None


def identities_in(folder: Path, paths: Sequence[str]) -> Identities | None:
    """Learn whom the DICOM headers among these files name. Returns None if there are none."""
    others = (path for path in paths if not path.lower().endswith((".txt", ".xmp", ".xml")))
    if not (dicom_paths := [path for path in others if scan_format(folder, path) == DICOM]):
        return None
    sort_dicom(folder, dicom_paths, identities := Identities(), unreported)
    return identities


def is_matlab(folder: Path, path: str) -> bool:
    """Tell whether a file holds MATLAB data of its own.

    FSL's `.mat` files are text, and SPM's lie beside the volume that they place.
    """
    file = folder / path
    if file.suffix.lower() != ".mat" or any(file.with_suffix(s).exists() for s in (".hdr", ".nii")):
        return False
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(6) == b"MATLAB"
    return False


def _description(folder: Path, paths: list[str], skipped: list[Problem]) -> channels.DatasetJson:
    described = [path for path in paths if path.rpartition("/")[2] == "dataset.json"]
    try:
        if len(described) > 1:
            raise InputError("There are several, so none is used. Bring one dataset at a time.")
        if described:
            return channels.read_description(folder / described[0])
    except InputError as error:
        skipped.append(Problem(described[0], str(error)))
    return channels.DatasetJson()


def _readable(
    folder: Path, formats: dict[str, str | None], skipped: list[Problem], outside: set[str]
) -> list[str]:
    """Return the files, DICOM aside, that are scans or masks. The rest are added to `skipped`."""
    readable, companions = [], set()
    has_volumes = bool(set(formats.values()) - {PICTURES, None})
    for path, format in formats.items():
        try:
            if format in (ANALYZE, ITK):
                companions.add(_companion(folder, path, str(format), outside))
            if format == PICTURES and BRAIN_MASK.search(path.rpartition("/")[2]):
                raise InputError("A brain mask must be a volume, such as a NIfTI file.")
            if format == PICTURES and has_volumes and not path.lower().endswith((".tif", ".tiff")):
                raise InputError("Pictures beside volumes are taken for previews.")
            readable += [path] if format and format != DICOM else []
        except InputError as error:
            skipped.append(Problem(path, str(error)))
    others = (path for path, format in formats.items() if not format and path not in companions)
    skipped += [Problem(path, NOT_A_SCAN) for path in others if not SIDECAR.search(path)]
    skipped += [Problem(path, MATLAB) for path in formats if is_matlab(folder, path)]
    return readable


def _companion(folder: Path, path: str, format: str, outside: set[str]) -> str:
    """Return the file that holds a header's voxels."""
    try:
        file = import_module(f"{__package__}.formats.{format}").data_file(folder / path)
    except (OSError, ValueError) as error:
        raise InputError("Its header cannot be read.") from error
    name = file.relative_to(folder).as_posix()
    hidden_link = file.name.startswith(".") and file.is_symlink()
    if name in outside or hidden_link or not file.is_file():
        raise InputError("The file that holds its voxels is missing.")
    return name


def _named(folder: Path, formats: dict[str, str], identities: Identities) -> Iterator[NamedFile]:
    # A folder that wraps everything says nothing about roles, even if it is called `labels`.
    wrapper = commonpath({dirname(path) for path in formats} or [""])
    unwrap = place_of(PurePosixPath(wrapper))[1] == MASK and len(formats) > 1
    for path, format in formats.items():
        inner = PurePosixPath(path).relative_to(wrapper if unwrap else "")
        source = VolumeSource((folder / path,), format, identities.redact(path))
        file = parse_bids(inner, source) or parse_name(inner, source)
        if format == ITK and _has_segments(segmented := replace(file.source, format=SLICER)):
            file = replace(file, source=segmented, role=BRAIN if file.role == BRAIN else MASK)
        yield file


def _has_segments(source: VolumeSource) -> bool:
    try:
        return bool(read_segments(source))
    except InputError:  # its segments' fields are damaged, as loading it will say
        return True


def _without_conversions(
    files: Sequence[NamedFile], problems: list[Problem]
) -> Iterator[NamedFile]:
    """Yield the files, without the masks that turn out to be scans.

    Beside DICOM, a `ground_truth` can be the same scan, converted.
    """
    for file in files:
        try:
            is_scan = file.role == MASK and holds_intensities(read_volume(file.source).data)
        except InputError:  # loading the case will say why
            is_scan = False
        if is_scan:
            problems.append(Problem(file.source.label, "It holds intensities, so it is no mask."))
        else:
            yield file
