"""Importing scans from the job's folder of files."""

from functools import partial
from typing import Any

from labelpond.errors import InputError, Problem
from labelpond.segmentation.reading import CaseFiles, find_cases, store_case
from labelpond_web.datasets.services import add_scan_version
from labelpond_web.datasets.steps.unpack import FILES, import_of, report
from labelpond_web.jobs.work import Phase, Publish, Work, step


@step("import.find-scans", "Finding cases", own_share=0.02)
def find(work: Work) -> Publish:
    cases, problems = find_cases(work.folder / FILES)
    parts = [{"case": case.to_json(work.folder)} for case in cases]
    work.then(Phase("import.check-case", parts, 50), Phase("import.finish-scans", [{}]))
    return partial(report, import_of(work), problems)


@step("import.check-case", "Checking cases")
def check(work: Work, case: dict[str, Any]) -> Publish:
    imported = import_of(work)
    name = case["name"]
    try:
        stored = store_case(CaseFiles.from_json(case, work.folder), work.scratch)
    except InputError as error:
        return partial(report, imported, [Problem(name, str(error))])
    keys = {contrast: work.store(path, ".nii.gz") for contrast, path in stored.files.scans.items()}
    mask_key = work.store(stored.files.mask, ".nii.gz") if stored.files.mask else ""

    def publish() -> None:
        case = imported.cases.create(
            dataset=imported.dataset,
            name=name,
            shape=stored.shape,
            spacing=stored.spacing,
            notes=stored.notes,
            imported_mask=mask_key,
        )
        for contrast, key in keys.items():
            case.scans.create(contrast=contrast, content=key)

    return publish


@step("import.finish-scans", "Saving cases")
def finish(work: Work) -> Publish:
    imported = import_of(work)
    masks = dict(imported.cases.order_by("name").values_list("pk", "imported_mask"))
    if not masks:
        raise InputError("No case could be read.")
    note = f"Imported {imported.source}"
    return partial(add_scan_version, imported.dataset, note, imported.created_by, masks)
