"""Which files make up which case: found from their names, and then corrected by the user."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from django.db.models import QuerySet

from labelpond.errors import InputError, Problem
from labelpond.files import list_files
from labelpond.progress import Progress
from labelpond.segmentation.patients import patient_of, visit_order
from labelpond.segmentation.reading import CaseFiles, VolumeSource, check_names, survey_scans
from labelpond.segmentation.reading.names import MASK, UNNAMED, parse_name
from labelpond.segmentation.reading.source import DICOM, PICTURES
from labelpond_web.datasets.models import Case, Import
from labelpond_web.datasets.staging import JsonFolder
from labelpond_web.datasets.summaries import ScanSummary


@dataclass(frozen=True)
class Draft:
    """A case to be. One with only a mask gives it to the dataset's case of its name."""

    name: str
    roles: list[tuple[str, VolumeSource]]

    @property
    def is_only_mask(self) -> bool:
        return [role for role, _ in self.roles] == [MASK]

    def files(self, imported: Import) -> CaseFiles:
        roles = list(self.roles)
        if self.is_only_mask and (case := known_cases(imported).filter(name=self.name).first()):
            roles += [
                (scan.contrast, VolumeSource.of(scan.file())) for scan in case.scans.all()[:1]
            ]
        return CaseFiles.from_roles(self.name, roles, imported.choices.spacing)

    def to_json(self, root: Path) -> list[Any]:
        return [self.name, [(role, source.to_json(root)) for role, source in self.roles]]

    @classmethod
    def from_json(cls, data: list[Any], root: Path) -> "Draft":
        return cls(
            data[0], [(role, VolumeSource.from_json(source, root)) for role, source in data[1]]
        )


@dataclass(frozen=True)
class ScanPlan:
    drafts: list[Draft]
    unused: list[VolumeSource]

    @classmethod
    def of(cls, imported: Import) -> "ScanPlan":
        saved, root = imported.staging.plan.read("cases"), imported.staging.files
        drafts = [Draft.from_json(draft, root) for draft in saved["drafts"]]
        return cls(drafts, [VolumeSource.from_json(source, root) for source in saved["unused"]])

    def save(self, folder: JsonFolder, root: Path) -> None:
        check_names([draft.name for draft in self.drafts])
        drafts = [draft.to_json(root) for draft in self.drafts]
        folder.write("cases", {"drafts": drafts, "unused": [s.to_json(root) for s in self.unused]})


def known_cases(imported: Import) -> QuerySet[Case]:
    """Those of the dataset that is added to."""
    version = imported.dataset.current if imported.dataset else None
    return Case.objects.filter(references__version=version) if version else Case.objects.none()


def coded(drafts: Sequence[Draft], imported: Import) -> list[Draft]:
    """With codes for names, numbered on from those that the dataset has. Visits share one."""
    names = imported.dataset.cases.values_list("name", flat=True) if imported.dataset else []
    used = [
        int(code[1]) for name in names if (code := re.fullmatch(r"case-([0-9]+)(_visit.*)?", name))
    ]
    codes = (f"case-{number:03}" for number in count(max(used, default=0) + 1))
    patients = defaultdict(list)
    for draft in drafts:
        if not draft.is_only_mask:
            patients[patient_of(draft.name)].append(draft.name)
    renamed = {}
    for visits, code_name in zip(patients.values(), codes, strict=False):
        for number, name in enumerate(sorted(visits, key=visit_order), start=1):
            renamed[name] = f"{code_name}_visit{number}" if len(visits) > 1 else code_name
    return [
        each if each.is_only_mask else replace(each, name=renamed[each.name]) for each in drafts
    ]


def write_plan(imported: Import, plan: JsonFolder, progress: Progress) -> ScanSummary:
    root = imported.staging.files
    survey = survey_scans(root, stack_slices=imported.choices.stack_slices, progress=progress)
    known = {case.name.casefold(): case for case in known_cases(imported).prefetch_related("scans")}
    drafts = [_draft(case, known.get(case.name.casefold())) for case in survey.cases]
    drafts += _masks_for(known, survey.unused, {draft.name.casefold() for draft in drafts})
    if not drafts:
        details = [f" {problem.path}: {problem.reason}" for problem in survey.problems]
        raise InputError("No scans were found." + "".join(details[:1]))
    used = {source for draft in drafts for _, source in draft.roles}
    ScanPlan(drafts, [source for source in survey.unused if source not in used]).save(plan, root)
    skipped = imported.staging.read("skipped", [])
    plan.write("skipped", [(survey.redact(path), reason) for path, reason in skipped])
    plan.write("problems", list(map(astuple, survey.problems)))
    plan.write("paths", [*list_files(root), *(path for path, _ in skipped)])
    formats = {source.format for source in (*used, *survey.unused)}
    names = [(value, name[:60]) for value, name in survey.label_names.items() if name]
    return ScanSummary(
        has_dicom=DICOM in formats, has_pictures=PICTURES in formats, label_names=names
    )


def _draft(found: CaseFiles, namesake: Case | None) -> Draft:
    """A lone `CASE.nii.gz` is a mask, if the dataset has that case with named contrasts."""
    roles = list(found.sources.items())
    is_lone = list(found.sources) == [UNNAMED]
    if is_lone and namesake and all(scan.contrast != UNNAMED for scan in namesake.scans.all()):
        return Draft(namesake.name, [(MASK, roles[0][1])])
    return Draft(found.name, roles)


def _masks_for(
    known: dict[str, Case], unused: list[VolumeSource], taken: set[str]
) -> Iterator[Draft]:
    for source in unused:
        named = parse_name(PurePosixPath(source.label), source)
        names = (name.casefold() for name in (named.stem, named.folder.name))
        name = next((name for name in names if name in known), None)
        if named.role == MASK and name and name not in taken:
            taken.add(name)
            yield Draft(known[name].name, [(MASK, source)])


def open_problems(imported: Import, plan: ScanPlan) -> list[Problem]:
    """Those of reading, less the files that have found a case since, plus those left out."""
    used = {source.label for draft in plan.drafts for _, source in draft.roles}
    found = [Problem(*pair) for pair in imported.staging.plan.read("problems")]
    named = {problem.path for problem in found}
    found += [Problem(s.label, "It is in no case.") for s in plan.unused if s.label not in named]
    spare = {source.label for source in plan.unused}
    return [each for each in found if each.path not in used or each.path in spare]
