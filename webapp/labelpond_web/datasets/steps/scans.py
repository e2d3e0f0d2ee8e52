"""Importing scans as their plan says. Tasks know a case by its number, never by its name."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from labelpond.errors import InputError, Problem
from labelpond.files import sha256_of
from labelpond.segmentation.reading import VolumeSource, store_case
from labelpond.segmentation.reading.names import BRAIN
from labelpond.segmentation.reading.source import NIFTI
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.importing.codes import keyed
from labelpond_web.datasets.importing.drafts import Draft
from labelpond_web.datasets.importing.privacy import Redactor, discreetly
from labelpond_web.datasets.importing.scan_plan import ScanPlan
from labelpond_web.datasets.importing.scan_version import early_findings, save_import
from labelpond_web.datasets.models import Finding, Import, Scan
from labelpond_web.datasets.server_files import fault_of, stamp_of
from labelpond_web.datasets.staging import JsonFolder
from labelpond_web.jobs.work import Phase, Publish, Work, step

SUFFIX = ".nii.gz"
Place = tuple[str, str]


@step("import.scans", "Planning", own_share=0.01)
@discreetly()
def plan(work: Work) -> None:
    imported = imports.import_of(work)
    drafts = ScanPlan.of(imported).drafts
    parts = JsonFolder(imported.staging.folder / "parts")
    for part, name in enumerate(imported.staging.read("case-names")):
        parts.write(str(part), replace(drafts[part], name=name).to_json(imported.staging.files))
    tasks = [{"part": part} for part in range(len(drafts))]
    work.then(Phase("import.check-case", tasks, 50), Phase("import.finish-scans", [{}]))


@step("import.check-case", "Checking cases")
@discreetly()
def check(work: Work, part: int) -> Publish:
    imported = imports.import_of(work)
    draft = Draft.from_json(imported.staging.read(f"parts/{part}"), imported.staging.files)
    hide = _redaction(imported, draft)
    try:
        places = {role: _place(source) for role, source in draft.roles} if imported.folder else {}
        stored = store_case(draft.files(imported), work.scratch)
    except InputError as error:
        problem = Problem(draft.name, hide(str(error)))
        return partial(imports.report, imported, Finding.SKIPPED, [problem])
    written = {} if draft.is_only_mask else dict(stored.files.scans)
    if stored.files.brain:
        written[BRAIN] = stored.files.brain
    if not written.keys() <= places.keys():  # a 4-D file became several contrasts
        places = {}
    scans = [_scan(work, role, Path(path), places.get(role)) for role, path in written.items()]
    mask = work.store(Path(stored.files.mask), SUFFIX) if stored.files.mask else ""

    def publish() -> None:
        case = imported.cases.create(
            dataset=imported.target,
            name=imports.storable(draft.name),
            shape=stored.shape,
            spacing=stored.spacing,
            notes=[imports.storable(hide(note)) for note in stored.notes],
            label_values=stored.mask_values,
            imported_mask=mask,
            patient_key=keyed(imported.target, draft.patient),
            study_key=keyed(imported.target, draft.study),
        )
        case.scans.add(*scans, bulk=False)

    return publish


def _redaction(imported: Import, draft: Draft) -> Callable[[str], str]:
    labels = (source.label for _, source in draft.roles)
    return Redactor(labels).hide if imported.uses_codes else str


def _place(source: VolumeSource) -> Place | None:
    """Return a server file's location and stamp, if it can be read where it is."""
    location = os.readlink(source.path)  # noqa: PTH115
    if fault := fault_of(location, stamp := stamp_of(location)):
        raise InputError(f"{source.label} {fault}.")
    is_nifti = source.format == VolumeSource.of(Path(location)).format == NIFTI
    return (location, stamp) if is_nifti and source.channel is None else None


def _scan(work: Work, contrast: str, path: Path, place: Place | None) -> Scan:
    if place is None:
        key = work.store(path, SUFFIX)
        return Scan(contrast=contrast, content=key, stored=key)
    location, stamp = place
    return Scan(contrast=contrast, content=sha256_of(path) + SUFFIX, location=location, stamp=stamp)


@step("import.finish-scans", "Saving cases")
@discreetly()
def finish(work: Work) -> Publish:
    imported = imports.import_of(work)
    if not imported.cases.exists():
        raise InputError(f"No case could be read. {imported.problems.first()}")
    return partial(save_import, imported, early_findings(imported))
