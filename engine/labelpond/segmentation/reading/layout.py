"""Grouping a folder's files into cases."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from labelpond.errors import InputError, Problem
from labelpond.files import list_files
from labelpond.segmentation.reading.names import (
    BRAIN_MASK,
    MASK,
    SUFFIX,
    UNNAMED,
    NamedFile,
    parse_name,
    split_role,
)

CONTRAST_ORDER = ("flair", "t2", "t1", "t1ce", UNNAMED)

Group = list[NamedFile]  # one case's files, a scan first


@dataclass(frozen=True)
class CaseFiles:
    name: str
    scans: dict[str, Path]  # by contrast; "scan" where the name does not say
    mask: Path | None = None


def find_cases(root: Path) -> tuple[list[CaseFiles], list[Problem]]:
    """The cases in a folder of cases, one case's folder or one file, going by names alone."""
    root, paths = (root.parent, [root.name]) if root.is_file() else (root, list_files(root))
    problems: list[Problem] = []
    folders: dict[PurePosixPath, list[NamedFile]] = defaultdict(list)
    for path in paths:
        if not SUFFIX.search(path):
            problems.append(Problem(path, "Not a NIfTI file (.nii or .nii.gz)."))
        elif BRAIN_MASK.search(PurePosixPath(path).name):
            problems.append(Problem(path, "A brain mask is neither a scan nor a reference mask."))
        else:
            file = parse_name(path)
            folders[file.folder].append(file)
    groups = [group for files in folders.values() for group in _group(files, problems)]
    groups = list(_unambiguous(groups, problems))
    if not groups:
        detail = f" {problems[0].path}: {problems[0].reason}" if problems else ""
        raise InputError(f"No scans were found.{detail}")
    names = _case_names(groups, root.resolve().name)
    cases = [_case(root, name, group) for name, group in zip(names, groups, strict=True)]
    return sorted(cases, key=lambda case: case.name), problems


def _group(files: list[NamedFile], problems: list[Problem]) -> Iterable[Group]:
    """The cases of one folder."""
    named = {file.stem.casefold() for file in files if file.role not in (MASK, UNNAMED)}
    masked = {file.stem.casefold() for file in files if file.role == MASK}
    groups: dict[str, Group] = defaultdict(list)
    for file in files:
        stem = file.stem.casefold()
        if file.role == UNNAMED and stem not in masked and _owner(file, named) is not None:
            problems.append(
                Problem(file.path, "Its name gives no contrast: FLAIR, T1, T1ce or T2.")
            )
        elif file.role != MASK:
            groups[stem].append(file)
    for file in files:
        if file.role == MASK:
            if (owner := _owner(file, groups.keys())) is None:
                problems.append(Problem(file.path, "No scan goes with this mask."))
            else:
                groups[owner].append(file)
    return groups.values()


def _owner(file: NamedFile, stems: Set[str]) -> str | None:
    """The stem of the case that a mask or an extra file belongs to."""
    stem = file.stem.casefold()
    shorter = [stem[:end] for end in range(len(stem) - 1, 0, -1) if stem[end] in "-_. "]
    # `a_tumour_mask` belongs to `a`, but `a_2_mask` to another case.
    shorter = [start for start in shorter if not stem[len(start) + 1 :][:1].isdigit()]
    for candidate in (stem, split_role(stem)[0], *shorter):
        if candidate in stems:
            return candidate
    if len(stems) != 1:
        return None
    (only,), folder = stems, file.folder.name.casefold()
    anonymous_mask = file.role == MASK and stem in ("", folder, "tumor", "tumour", "lesion")
    return only if anonymous_mask or only in ("", folder) else None


def _unambiguous(groups: list[Group], problems: list[Problem]) -> Iterator[Group]:
    for group in groups:
        role, count = Counter(file.role for file in group).most_common(1)[0]
        if count == 1:
            yield group
        else:
            first, second, *_ = (file.path for file in group if file.role == role)
            reason = f"{second} is also this case's {role}, so the case is left out. Keep one."
            problems.append(Problem(first, reason))


def _case_names(groups: list[Group], root_name: str) -> list[str]:
    """A case's folder where it has its own, otherwise its stem; with parents where names clash."""
    sharing = Counter(group[0].folder for group in groups)
    paths = []
    for first, *_ in groups:
        own_folder = sharing[first.folder] == 1 and first.folder.parts
        stem = () if own_folder or not first.stem else (first.stem,)
        paths.append((*first.folder.parts, *stem) or (root_name or "case",))
    uses = Counter(path[-1].casefold() for path in paths)
    names = [path[-1] if uses[path[-1].casefold()] == 1 else "_".join(path) for path in paths]
    if len({name.casefold() for name in names}) < len(names):
        clash, _ = Counter(map(str.casefold, names)).most_common(1)[0]
        raise InputError(f"Two cases would both be named {clash!r}. Rename one.")
    return names


def _case(root: Path, name: str, group: Group) -> CaseFiles:
    paths = {file.role: root / file.path for file in group}
    scans = {contrast: paths[contrast] for contrast in CONTRAST_ORDER if contrast in paths}
    return CaseFiles(name, scans, paths.get(MASK))
