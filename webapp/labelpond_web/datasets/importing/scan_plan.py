"""Which files make up which case: found from their names, and then corrected by the user."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path, PurePosixPath

from labelpond.errors import Problem, because_of
from labelpond.files import list_files
from labelpond.progress import Progress
from labelpond.segmentation.reading import Survey, VolumeSource, check_names, survey_scans
from labelpond.segmentation.reading.names import MASK, UNNAMED, parse_name
from labelpond.segmentation.reading.source import PICTURES
from labelpond_web.datasets.importing.codes import CODE, coded
from labelpond_web.datasets.importing.drafts import Draft, known_cases
from labelpond_web.datasets.models import Case, Import
from labelpond_web.datasets.staging import JsonFolder
from labelpond_web.datasets.summaries import ScanSummary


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


def write_plan(imported: Import, plan: JsonFolder, progress: Progress) -> ScanSummary:
    root = imported.staging.files
    current = imported.dataset.current if imported.dataset else None
    survey = survey_scans(
        root,
        stack_slices=imported.choices.stack_slices,
        known_labels={label.value: label.name for label in current.schema.labels}
        if current
        else {},
        progress=progress,
    )
    known = {case.name.casefold(): case for case in known_cases(imported).prefetch_related("scans")}
    drafts = _with_free_codes(list(_drafts(survey, known)), survey, imported)
    drafts += _masks_for(known, survey.unused, {draft.name.casefold() for draft in drafts})
    if not drafts:
        raise because_of("No scans were found.", survey.problems)
    used = {source for draft in drafts for _, source in draft.roles}
    ScanPlan(drafts, [source for source in survey.unused if source not in used]).save(plan, root)
    skipped = imported.staging.read("skipped", [])
    plan.write("skipped", [(survey.redact(path), reason) for path, reason in skipped])
    plan.write("problems", list(map(astuple, survey.problems)))
    plan.write("paths", [*list_files(root), *(path for path, _ in skipped)])
    formats = {source.format for source in (*used, *survey.unused)}
    names = [(value, name[:60]) for value, name in survey.label_names.items() if name]
    return ScanSummary(
        has_dicom=survey.has_dicom, has_pictures=PICTURES in formats, label_names=names
    )


def _drafts(survey: Survey, known: dict[str, Case]) -> Iterator[Draft]:
    """A lone `CASE.nii.gz` is a mask, if the dataset has that case with named contrasts."""
    visits = Counter(study.visit for study in survey.studies.values())
    # Cases that share a day as well as an id are different people, anonymised alike.
    shared = {patient for (patient, _), cases in visits.items() if cases > 1}
    for case in survey.cases:
        roles, namesake = list(case.sources.items()), known.get(case.name.casefold())
        study = survey.studies.get(case.name)
        is_lone = list(case.sources) == [UNNAMED] and not study
        if is_lone and namesake and all(scan.contrast != UNNAMED for scan in namesake.scans.all()):
            yield Draft(namesake.name, [(MASK, roles[0][1])])
        elif study and study.is_identified and study.patient not in shared:
            yield Draft(case.name, roles, study.patient, study.digest)
        else:
            yield Draft(case.name, roles)


def _with_free_codes(drafts: list[Draft], survey: Survey, imported: Import) -> list[Draft]:
    """Give the cases codes that the dataset has never used.

    The reader numbers those whose names it hides from 1.
    """
    hidden = [each for each in drafts if each.name in survey.studies and CODE.fullmatch(each.name)]
    if not imported.dataset:
        return drafts
    recoded = {
        old.name: new for old, new in zip(hidden, coded(hidden, imported.dataset), strict=True)
    }
    return [recoded.get(draft.name, draft) for draft in drafts]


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
    """List the reader's problems, less the files that have found a case, plus those left out."""
    used = {source.label for draft in plan.drafts for _, source in draft.roles}
    found = [Problem(*pair) for pair in imported.staging.plan.read("problems")]
    named = {problem.path for problem in found}
    found += [Problem(s.label, "It is in no case.") for s in plan.unused if s.label not in named]
    spare = {source.label for source in plan.unused}
    return [each for each in found if each.path not in used or each.path in spare]
