"""Finding the cases in a folder, from names and headers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from labelpond.errors import Problem, because_of
from labelpond.progress import Progress, unreported
from labelpond.segmentation.reading import channels
from labelpond.segmentation.reading.bids import in_one_space
from labelpond.segmentation.reading.brain_masks import with_brain_masks
from labelpond.segmentation.reading.case_files import CaseFiles
from labelpond.segmentation.reading.conversions import with_contrasts
from labelpond.segmentation.reading.gathering import gather
from labelpond.segmentation.reading.layout import group_files, name_cases
from labelpond.segmentation.reading.names import Study
from labelpond.segmentation.reading.segments import with_segment_labels
from labelpond.segmentation.reading.source import VolumeSource, folder_of


@dataclass(frozen=True)
class Survey:
    cases: list[CaseFiles]  # by name
    unused: list[VolumeSource]  # that no case took, for the user to assign
    problems: list[Problem]
    label_names: dict[int, str]  # where the upload gives them
    redact: Callable[[str], str] = field(repr=False)  # hides the parts of a path that name patients
    has_dicom: bool  # any header, whether or not it gave a scan
    studies: dict[str, Study]  # by case, for those from DICOM


def find_cases(root: Path, confined: bool = False) -> tuple[list[CaseFiles], list[Problem]]:
    """Return the cases in a folder of cases, one case's folder or one file."""
    found = survey_scans(root, confined=confined)
    if not found.cases:
        raise because_of("No scans were found.", found.problems)
    return found.cases, found.problems


def survey_scans(
    root: Path,
    *,
    confined: bool = False,
    stack_slices: bool | None = None,
    known_labels: Mapping[int, str] | None = None,
    progress: Progress = unreported,
) -> Survey:
    """Find the cases, and what belongs to none.

    `stack_slices` settles whether numbered pictures are slices or separate cases. Segments that
    are named as one of the `known_labels` get its value.
    """
    found = gather(root, confined, stack_slices, progress)
    described = found.description
    known = known_labels or described.label_names
    named, segment_names = with_segment_labels(found.files, known, found.identities)
    named = list(in_one_space(with_contrasts(with_brain_masks(named), found.sidecars)))
    set_aside = [file for file in named if file.set_aside]
    found.problems.extend(Problem(file.source.label, file.set_aside) for file in set_aside)
    usable = [file for file in named if not file.set_aside]
    files = list(channels.split_channels(usable, described.contrasts))
    groups = group_files(files, found.problems)
    names = name_cases(groups, folder_of(root).resolve().name, found.identities)
    by_name = dict(sorted(zip(names, groups, strict=True), key=lambda pair: pair[0]))
    used = {_key(file.source) for group in groups for file in group}
    return Survey(
        [
            CaseFiles.from_roles(name, ((file.role, file.source) for file in group))
            for name, group in by_name.items()
        ],
        [file.source for file in (*files, *set_aside) if _key(file.source) not in used],
        found.problems,
        segment_names | described.label_names,
        found.identities.redact,
        found.has_dicom,
        {name: group[0].study for name, group in by_name.items() if group[0].study},
    )


def _key(source: VolumeSource) -> tuple[Path, int | None, tuple[int, ...]]:
    """Identify a source, so that a stack stays the same one when empty slices are added to it."""
    return source.path, source.channel, source.frames
