"""Grouping named files into cases."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from labelpond.errors import InputError, Problem
from labelpond.segmentation.patients import DATE, VISIT, patient_of, visit_order
from labelpond.segmentation.reading.case_files import check_names, coded_names, role_order
from labelpond.segmentation.reading.identities import HIDDEN, Identities
from labelpond.segmentation.reading.names import (
    BRAIN,
    FIRST_PLAIN_WORD,
    MASK,
    UNNAMED,
    NamedFile,
    split_role,
)
from labelpond.segmentation.reading.stacks import aligned

Group = list[NamedFile]  # one case's files, a scan first
Groups = dict[str, Group]  # one folder's, by stem
# What a mask is called when it is not named after its case, as by Slicer.
ANONYMOUS = re.compile(r"|tumou?r|lesion|segmentation([-_ .].*)?|segment_\d+", re.IGNORECASE)


def group_files(files: Sequence[NamedFile], problems: list[Problem]) -> list[Group]:
    """Group scans and masks into cases. What belongs to none is added to `problems`."""
    folders: dict[PurePosixPath, list[NamedFile]] = defaultdict(list)
    for file in _with_folder_of_brains(files):
        folders[file.folder].append(file)
    cases = {folder: _group_scans(own, problems) for folder, own in folders.items()}
    beneath: dict[PurePosixPath, list[Group]] = defaultdict(list)
    for folder, groups in cases.items():
        for parent in (folder, *folder.parents):
            beneath[parent] += groups.values()
    for folder, own in folders.items():
        groups = {FIRST_PLAIN_WORD.sub("", stem): g for stem, g in cases[folder].items()}
        groups |= cases[folder]
        for mask in (file for file in own if file.role in (MASK, BRAIN)):
            if group := _owner(mask, groups, len(cases[folder])) or _owner_below(mask, beneath):
                group.append(mask)
            else:
                problems.append(Problem(mask.source.label, "No scan goes with this mask."))
    everything = (group for groups in cases.values() for group in groups.values())
    return list(_settled(everything, problems))


def name_cases(groups: list[Group], root_name: str, identities: Identities) -> list[str]:
    """Name each case after its folder if it has its own, and otherwise after its stem.

    Parents are added where names clash, and to a bare visit, whose patient the folds must know.
    """
    sharing = Counter(group[0].folder for group in groups)
    paths = []
    for first, *_ in groups:
        own_folder = sharing[first.folder] == 1 and first.folder.parts
        stem = () if own_folder or not first.stem else (first.stem,)
        paths.append((*first.folder.parts, *stem) or (root_name or "case",))
    uses = Counter(path[-1].casefold() for path in paths)
    names = [
        "_".join(path) if uses[path[-1].casefold()] > 1 or _is_bare_visit(path[-1]) else path[-1]
        for path in paths
    ]
    taken = set(map(str.casefold, names))
    codes = (code for code in coded_names(2 * len(names)) if code not in taken)
    names = ["" if HIDDEN in name or identities.appear_in(name) else name for name in names]
    names = [name or next(codes) for name in _with_visits(names, groups, codes)]
    check_names(names)
    return names


def _is_bare_visit(name: str) -> bool:
    """Tell whether a name is only a visit, such as `visit2` or a date with any description."""
    return bool(VISIT.fullmatch(name) or DATE.match(name))


def _with_folder_of_brains(files: Sequence[NamedFile]) -> Iterator[NamedFile]:
    """Take `brains/a` for the brain mask of a case `a` that lies elsewhere, if there is one."""
    cases = {
        name
        for file in files
        if file.folder.name != "brains"
        for name in (file.stem, file.folder.name)
    }
    for file in files:
        is_brain = file.folder.name == "brains" and file.role == UNNAMED and file.stem in cases
        yield replace(file, folder=file.folder.parent, role=BRAIN, rank=(0,)) if is_brain else file


def _with_visits(names: list[str], groups: list[Group], codes: Iterator[str]) -> list[str]:
    """Give one DICOM patient's studies names that show them as visits, unless they do already."""
    patients: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for place, (first, *_) in enumerate(groups):
        if first.study and first.study.is_identified and first.study.date:
            patients[first.study.patient].append((first.study.date, place))
    names = names.copy()
    for visits in patients.values():
        places = [place for _, place in sorted(visits)]
        own = [names[place] for place in places]
        is_shown = len(set(map(patient_of, own))) == 1 and own == sorted(own, key=visit_order)
        # Cases that share a day as well as an id are different people, anonymised alike.
        if len(visits) < 2 or len(dict(visits)) < len(visits) or (all(own) and is_shown):
            continue
        code = next(codes)
        for number, place in enumerate(places, start=1):
            names[place] = f"{code}_visit{number}_{names[place]}".rstrip("_")
    return names


def _group_scans(files: list[NamedFile], problems: list[Problem]) -> Groups:
    named = {f.stem.casefold(): [f] for f in files if not f.role.startswith((MASK, BRAIN, UNNAMED))}
    masked = {file.stem.casefold() for file in files if file.role == MASK}
    groups: Groups = {}
    for file in files:
        stem = file.stem.casefold()
        is_extra = file.rank or stem not in masked
        if file.role == UNNAMED and is_extra and _owner(file, named, len(named)):
            reason = "Its name gives no contrast: FLAIR, T1, T1ce or T2."
            problems.append(Problem(file.source.label, reason))
        elif file.role not in (MASK, BRAIN):
            groups.setdefault(stem, []).append(file)
    return groups


def _owner(file: NamedFile, groups: Groups, count: int) -> Group | None:
    """Find the case, of the folder's `count`, that a mask or an extra file belongs to."""
    stem = file.stem.casefold()
    shorter = [stem[:end] for end in range(len(stem) - 1, 0, -1) if stem[end] in "-_. "]
    # `a_tumour_mask` belongs to `a`, but `a_2_mask` to another case.
    shorter = [start for start in shorter if not stem[len(start) + 1 :][:1].isdigit()]
    for candidate in (stem, split_role(stem)[0], *shorter):
        if candidate in groups:
            return groups[candidate]
    if count != 1:
        return None
    only, folder = next(iter(groups.values())), file.folder.name.casefold()
    is_anonymous = only[0].stem.casefold() in ("", folder)
    return only if is_anonymous or (file.role in (MASK, BRAIN) and _is_anonymous(file)) else None


def _owner_below(mask: NamedFile, beneath: dict[PurePosixPath, list[Group]]) -> Group | None:
    """Find the case of `p_seg` beside a folder `p`, or of `seg` above the only folder of scans."""
    below = beneath.get(mask.folder / mask.stem, [])
    below = below or (beneath.get(mask.folder, []) if _is_anonymous(mask) else [])
    return below[0] if len(below) == 1 else None


def _is_anonymous(mask: NamedFile) -> bool:
    is_folders = mask.stem.casefold() == mask.folder.name.casefold()
    return is_folders or bool(ANONYMOUS.fullmatch(mask.stem))


def _settled(groups: Iterator[Group], problems: list[Problem]) -> Iterator[Group]:
    """Yield the groups with one file for each role."""
    for group in groups:
        chosen: dict[str, NamedFile] = {}
        try:
            for file in sorted(group, key=lambda file: (role_order(file.role), file.rank)):
                main = next(iter(chosen.values()), file)
                if file.role in chosen and file.second_role and file.second_role not in chosen:
                    file = replace(file, role=file.second_role)
                if file.role not in chosen:
                    chosen[file.role] = aligned(file, main)
                    continue
                rival = f"{chosen[file.role].source.label} is also this case's {file.role}"
                if file.rank == chosen[file.role].rank and (file.role == MASK or not file.rank):
                    raise InputError(f"{rival}. Keep one.")
                problems.append(Problem(file.source.label, f"{rival}, and is used instead."))
        except InputError as error:
            problems.append(Problem(file.source.label, f"{error} The case is left out."))
        else:
            yield list(chosen.values())
