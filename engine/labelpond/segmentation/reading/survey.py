"""Finding the cases in a folder, from names and headers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from labelpond.errors import InputError, Problem
from labelpond.progress import Progress, unreported
from labelpond.segmentation.reading import channels
from labelpond.segmentation.reading.case_files import CaseFiles
from labelpond.segmentation.reading.gathering import gather
from labelpond.segmentation.reading.layout import group_files, name_cases
from labelpond.segmentation.reading.source import VolumeSource, folder_of


@dataclass(frozen=True)
class Survey:
    cases: list[CaseFiles]  # by name
    unused: list[VolumeSource]  # that no case took, for the user to assign
    problems: list[Problem]
    label_names: dict[int, str]  # where the upload gives them
    redact: Callable[[str], str] = field(repr=False)  # hides the parts of a path that name patients


def find_cases(root: Path, confined: bool = False) -> tuple[list[CaseFiles], list[Problem]]:
    """The cases in a folder of cases, one case's folder or one file."""
    found = survey_scans(root, confined=confined)
    if not found.cases:
        details = [f" {problem.path}: {problem.reason}" for problem in found.problems]
        raise InputError("No scans were found." + "".join(details[:1]))
    return found.cases, found.problems


def survey_scans(
    root: Path,
    *,
    confined: bool = False,
    stack_slices: bool | None = None,
    progress: Progress = unreported,
) -> Survey:
    """`stack_slices` settles whether numbered pictures are slices or separate cases."""
    found = gather(root, confined, stack_slices, progress)
    files = list(channels.split_channels(found.files, found.description.contrasts))
    groups = group_files(files, found.problems)
    names = name_cases(groups, folder_of(root).resolve().name, found.identities)
    cases = [
        CaseFiles.from_roles(name, ((file.role, file.source) for file in group))
        for name, group in sorted(zip(names, groups, strict=True), key=lambda pair: pair[0])
    ]
    used = {(file.source.path, file.source.channel) for group in groups for file in group}
    unused = [file.source for file in files if (file.source.path, file.source.channel) not in used]
    label_names = found.description.label_names
    return Survey(cases, unused, found.problems, label_names, found.identities.redact)
