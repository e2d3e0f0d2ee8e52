"""The version that an import of scans makes, once each case has been checked."""

from collections.abc import Iterable, Iterator

from labelpond.errors import Problem
from labelpond.segmentation.schema import UNSTATED
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.importing.arrivals import ArrivedItem, settle
from labelpond_web.datasets.importing.privacy import Redactor
from labelpond_web.datasets.importing.scan_plan import ScanPlan, open_problems
from labelpond_web.datasets.models import Case, Finding, Import
from labelpond_web.datasets.schemas import schema_after_import
from labelpond_web.datasets.services import add_scan_version, latest_version, masks_of

Findings = dict[Finding, list[Problem]]


def early_findings(imported: Import) -> Findings:
    """Those of unpacking and reading. They are recorded last, when it is known what to hide."""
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


def save_version(imported: Import, early: Findings) -> None:
    dataset = imported.target
    latest = latest_version(dataset)
    masks = masks_of(latest)
    cases = {case.pk: case for case in dataset.cases.order_by("pk").prefetch_related("scans")}
    arrived = [case for case in cases.values() if case.imported_id == imported.pk]
    changes = _admit(arrived, cases, masks, imported.choices.replace)
    changes += _drop_lost(cases, masks)
    held = sorted((cases[pk] for pk in masks), key=lambda case: case.name)
    later = {Finding.CHANGED: changes, Finding.DUPLICATE: list(_duplicates(held, imported))}
    for finding, problems in (early | later).items():
        imports.report(imported, finding, problems)
    values = {value for case in arrived for value in case.label_values}
    names = dict(imported.summary.get("label_names", []))
    before = latest.schema if latest else UNSTATED
    schema = schema_after_import(before, values, names, imported.choices)
    masks = {case.pk: masks[case.pk] for case in held}
    add_scan_version(dataset, f"Imported {imported}", imported.created_by, masks, schema)
    imports.finish(imported, ["Codes replaced the cases’ names."] * imported.uses_codes)


def _admit(
    arrived: list[Case], cases: dict[int, Case], masks: dict[int, str], replace: bool
) -> list[Problem]:
    """Put them among `masks`, and say what that changed."""
    old = _items(cases[pk] for pk in masks)
    arrivals = settle(old, _items(case for case in arrived if case.scans.all()), replace, False)
    changes = arrivals.changes
    for before, after in arrivals.replacing.items():
        mask = masks.pop(before)
        # A mask outlives its scan's move, but not its change.
        masks[after] = mask if _item(cases[before]).content == _item(cases[after]).content else ""
    for case in arrived:
        pk = arrivals.ids.get(case.name)
        if pk is None:  # a mask for a patient who has been deleted meanwhile
            case.delete()
            continue
        if masks.get(pk) and case.imported_mask not in ("", masks[pk]):
            changes.append(Problem(case.name, "It has a new mask."))
        masks[pk] = case.imported_mask or masks.get(pk, "")
        if pk != case.pk:
            _hand_over(case, cases[pk])
        elif pk in arrivals.renamed:
            case.name = arrivals.renamed[pk]
            case.save(update_fields=["name"])
    return changes


def _hand_over(needless: Case, kept: Case) -> None:
    kept.label_values = sorted({*kept.label_values, *needless.label_values})
    kept.save(update_fields=["label_values"])
    needless.delete()


def _items(cases: Iterable[Case]) -> dict[str, ArrivedItem]:
    return {case.name: _item(case) for case in cases}


def _item(case: Case) -> ArrivedItem:
    scans = case.scans.all()
    content = tuple((scan.contrast, scan.content) for scan in scans)
    return ArrivedItem(case.pk, content, scans[0].location, "".join(scan.stamp for scan in scans))


def _drop_lost(cases: dict[int, Case], masks: dict[int, str]) -> list[Problem]:
    """Cases whose server files have changed or gone, and that this import does not bring again."""
    lost = {
        pk: Problem(cases[pk].name, f"Left out of the new version: its {scan.contrast} {fault}.")
        for pk in masks
        for scan in cases[pk].scans.all()
        if (fault := scan.fault())
    }
    for pk in lost:
        del masks[pk]
    return list(lost.values())


def _duplicates(cases: list[Case], imported: Import) -> Iterator[Problem]:
    firsts: dict[str, Case] = {}
    for case in cases:
        first = firsts.setdefault(case.scans.all()[0].content, case)
        if first != case and imported.pk in (first.imported_id, case.imported_id):
            yield Problem(case.name, f"Its main scan is the same as that of {first.name}.")
