"""Corrections to the cases of an import that is in its preview."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from django.db import transaction

from labelpond.errors import InputError
from labelpond.segmentation.reading import VolumeSource
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.importing.drafts import Draft
from labelpond_web.datasets.importing.scan_plan import ScanPlan
from labelpond_web.datasets.models import Import
from labelpond_web.datasets.summaries import ScanSummary


def rename_cases(imported: Import, names: Mapping[int, str]) -> None:
    """Rename the cases, which are given by their places in the plan."""
    with _editing(imported) as plan:
        for index, draft in enumerate(plan.drafts):
            plan.drafts[index] = replace(draft, name=names.get(index, draft.name).strip())


def change_roles(imported: Import, roles: Mapping[str, str]) -> None:
    """Change these roles in every case. The empty role leaves a file out."""
    with _editing(imported) as plan:
        for index, draft in enumerate(plan.drafts):
            changed = [(roles.get(role, role), source) for role, source in draft.roles]
            _assign(plan, index, draft.name, changed)


def edit_case(
    imported: Import, index: int, name: str, roles: Sequence[str], added: Mapping[int, str]
) -> None:
    """`roles` has one for each of its files, and `added` for unused ones, by their places.

    The index after the last makes a new case.
    """
    with _editing(imported) as plan:
        plan.drafts.append(Draft("", []))
        own = (
            [source for _, source in plan.drafts[index].roles] if index < len(plan.drafts) else None
        )
        if own is None or len(own) != len(roles) or not set(added) <= set(range(len(plan.unused))):
            raise InputError("The cases have changed meanwhile. Open the preview again.")
        taken = [(added[at], plan.unused.pop(at)) for at in sorted(added, reverse=True)]
        _assign(plan, index, name.strip(), [*zip(roles, own, strict=True), *taken])


def _assign(plan: ScanPlan, index: int, name: str, roles: list[tuple[str, VolumeSource]]) -> None:
    plan.unused.extend(source for role, source in roles if not role)
    draft, kept = plan.drafts[index], [(role, source) for role, source in roles if role]
    is_same_study = any(source in dict(draft.roles).values() for _, source in kept)
    plan.drafts[index] = (
        replace(draft, name=name, roles=kept) if is_same_study else Draft(name, kept)
    )


@contextmanager
def _editing(imported: Import) -> Iterator[ScanPlan]:
    """Nothing is saved unless every case is still a valid one."""
    with transaction.atomic():
        imports.lock_for_change(imported)
        if not isinstance(imported.summary, ScanSummary):
            raise InputError("These files were not read as scans.")
        plan = ScanPlan.of(imported)
        yield plan
        plan = replace(plan, drafts=[draft for draft in plan.drafts if draft.roles])
        if not plan.drafts:
            raise InputError("That would leave no case to import.")
        for draft in plan.drafts:
            draft.files(imported)
        plan.save(imported.staging.plan, imported.staging.files)
