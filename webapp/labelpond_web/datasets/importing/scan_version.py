"""The version that an import of scans makes, once each case has been checked."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from labelpond.errors import Problem
from labelpond_web.datasets import changes
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.importing.arrivals import ItemFile, settle
from labelpond_web.datasets.importing.privacy import Redactor
from labelpond_web.datasets.importing.scan_labels import admit_masks
from labelpond_web.datasets.importing.scan_plan import ScanPlan, open_problems
from labelpond_web.datasets.masks import corrections_of
from labelpond_web.datasets.models import Case, ChangeKind, Finding, Import
from labelpond_web.datasets.truth import CaseTruth

Findings = dict[Finding, list[Problem]]
Masks = dict[int, str | None]
KEEPS_CORRECTION = "A person has corrected its mask, which stays in place of the new one."


def early_findings(imported: Import) -> Findings:
    """Those of unpacking and reading are recorded last, when it is known what to hide."""
    plan = imported.staging.plan
    hide = Redactor(plan.read("paths")).hide if imported.uses_codes else str
    found = {
        Finding.SKIPPED: [Problem(*pair) for pair in plan.read("skipped")],
        Finding.READING: open_problems(imported, ScanPlan.of(imported)),
    }
    return {
        finding: [Problem(hide(each.path), hide(each.reason)) for each in problems]
        for finding, problems in found.items()
    }


def save_import(imported: Import, early: Findings) -> None:
    dataset = imported.target
    before = changes.case_truth(dataset)
    cases = {case.pk: case for case in dataset.cases.order_by("pk").prefetch_related("scans")}
    arrived = [case for case in cases.values() if case.imported_id == imported.pk]
    masks = dict(before.masks)
    new_masks: dict[int, Case] = {}
    findings = list(_admit(imported, arrived, cases, masks, new_masks))
    schema, converted = admit_masks(imported, before, masks, new_masks)
    findings += [*converted, *_drop_lost(imported, cases, masks)]
    held = sorted((cases[pk] for pk in masks if masks[pk] is not None), key=lambda case: case.name)
    later = {Finding.CHANGED: findings, Finding.DUPLICATE: list(_duplicates(held, imported))}
    for finding, problems in (early | later).items():
        imports.report(imported, finding, problems)
    note, patch = f"Imported {imported}", CaseTruth(masks, schema)
    made = changes.commit(dataset, imported.created_by, ChangeKind.IMPORT, note, patch)
    imports.finish(
        imported, made, ["Codes replaced the cases’ names."] if imported.uses_codes else []
    )


def _admit(
    imported: Import,
    arrived: list[Case],
    cases: Mapping[int, Case],
    masks: Masks,
    new_masks: dict[int, Case],
) -> Iterator[Problem]:
    """Put the cases among `masks`, list those that get a new mask, and say what that changed."""
    old = [_file(cases[pk]) for pk in masks]
    new = [_file(case) for case in arrived if case.scans.all()]
    if imported.uses_codes:
        new, repeats = _with_known_codes(new, old)
        yield from repeats
    said_before = _said_before(imported)
    held = {file.name: file.pk for file in old}
    ids = {case.pk: held.get(case.name) for case in arrived}  # so far, for lone masks
    for arrival in settle(old, new, imported.choices.replace, has_suffixes=False):
        ids[arrival.new.pk] = arrival.pk
        if finding := arrival.finding():
            yield finding
        if not arrival.is_known:
            cases[arrival.pk].name, masks[arrival.pk] = arrival.name, ""
            cases[arrival.pk].save(update_fields=["name"])
        if arrival.old and not arrival.is_known:
            # A mask outlives its scan's move, but not its change.
            if arrival.old.content == arrival.new.content:
                masks[arrival.pk] = masks[arrival.old.pk]
                said_before[arrival.pk] = said_before.get(arrival.old.pk, "")
            masks[arrival.old.pk] = None
    corrected = {} if imported.choices.overwrite else corrections_of(imported.target)
    for case in arrived:
        pk, mask = ids[case.pk], case.imported_mask
        if pk is not None and mask:  # without an id, its patient has been deleted meanwhile
            imported.masks.append([pk, mask])
            if mask not in (masks[pk], said_before.get(pk)):
                if masks[pk] in corrected:
                    yield Problem(cases[pk].name, KEEPS_CORRECTION)
                else:
                    if masks[pk]:
                        yield Problem(cases[pk].name, "It has a new mask.")
                    new_masks[pk] = case
        if pk != case.pk:
            _discard(case, cases[pk] if pk else None)


def _with_known_codes(
    new: list[ItemFile], old: list[ItemFile]
) -> tuple[list[ItemFile], list[Problem]]:
    """Recognise scans without identifiers by their content, since each upload codes them anew."""
    names = {file.content: file.name for file in old}
    taken, files, repeats = {file.name for file in new}, [], []
    for file in new:
        if (name := names.get(file.content)) and name not in taken:
            taken.add(name)
            repeats.append(Problem(file.name, f"The dataset has these scans already, as {name}."))
            file = replace(file, name=name)
        files.append(file)
    return files, repeats


def _said_before(imported: Import) -> dict[int, str]:
    """Give each case the mask that the same folder or upload last had for it."""
    earlier = () if imported.choices.overwrite else imports.earlier_imports(imported)
    return {case: mask for each in earlier for case, mask in each.masks}


def _discard(needless: Case, kept: Case | None) -> None:
    if kept:
        kept.label_values = sorted({*kept.label_values, *needless.label_values})
        kept.save(update_fields=["label_values"])
    needless.delete()


def _file(case: Case) -> ItemFile:
    scans = case.scans.all()
    content = tuple((scan.contrast, scan.content) for scan in scans)
    stamp = "".join(scan.stamp for scan in scans)
    return ItemFile(case.pk, case.name, content, scans[0].location, stamp)


def _drop_lost(imported: Import, cases: Mapping[int, Case], masks: Masks) -> Iterator[Problem]:
    """Leave out the indexed folder's cases whose files have gone, or can no longer be read."""
    earlier = {each.pk for each in imports.earlier_imports(imported)}
    for pk in [pk for pk in masks if masks[pk] is not None] if imported.folder else ():
        for scan in cases[pk].scans.all():
            is_own = (
                scan.location.startswith(f"{imported.folder}/") or cases[pk].imported_id in earlier
            )
            if is_own and (fault := scan.fault()):
                masks[pk] = None
                reason = f"Left out of the new version: its {scan.contrast} {fault}."
                yield Problem(cases[pk].name, reason)
                break


def _duplicates(cases: list[Case], imported: Import) -> Iterator[Problem]:
    firsts: dict[str, Case] = {}
    for case in cases:
        first = firsts.setdefault(case.scans.all()[0].content, case)
        if first != case and imported.pk in (first.imported_id, case.imported_id):
            yield Problem(case.name, f"Its main scan is the same as that of {first.name}.")
