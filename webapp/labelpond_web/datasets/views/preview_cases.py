"""The preview's table of case by contrast by mask, and the page that corrects one case."""

import io
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond.errors import InputError
from labelpond.segmentation.reading import ROLES, VolumeSource
from labelpond.segmentation.reading.case_files import role_order
from labelpond.segmentation.reading.names import MASK
from labelpond.spreadsheets import write_csv
from labelpond_web.datasets.choices import validated
from labelpond_web.datasets.importing import case_edits
from labelpond_web.datasets.importing.case_previews import case_previews_of, request_case_previews
from labelpond_web.datasets.importing.code_key import COLUMNS, key_rows
from labelpond_web.datasets.importing.codes import CODE, coded
from labelpond_web.datasets.importing.drafts import Draft, known_cases
from labelpond_web.datasets.importing.imports import storable
from labelpond_web.datasets.importing.scan_plan import ScanPlan
from labelpond_web.datasets.masks import corrections_of
from labelpond_web.datasets.models import Import
from labelpond_web.datasets.schemas import built_in_fitting
from labelpond_web.datasets.summaries import ScanSummary
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role

CASES_PER_PAGE = 8


def case_grid(request: Request, imported: Import, plan: ScanPlan) -> dict[str, Any]:
    drafts = coded(plan.drafts, imported.dataset) if imported.uses_codes else plan.drafts
    page = Paginator(list(enumerate(drafts)), CASES_PER_PAGE).get_page(request.GET.get("page"))
    keys = request_case_previews(imported, [draft for _, draft in page])
    case_previews = [case_previews_of(imported).read(str(key)) for key in keys]
    roles = sorted({role for draft in drafts for role, _ in draft.roles}, key=role_order)
    known = set(known_cases(imported).values_list("name", flat=True))
    corrected = _corrected_cases(imported)
    rows = [
        {
            "index": index,
            "draft": draft,
            "key": key,
            "case_preview": case_preview,
            "is_known": draft.name in known,
            "is_corrected": draft.name in corrected and MASK in dict(draft.roles),
        }
        | {"was": "" if CODE.fullmatch(was := plan.drafts[index].name) else was}
        | {"sources": [_file_label(dict(draft.roles).get(role)) for role in roles]}
        for (index, draft), key, case_preview in zip(page, keys, case_previews, strict=True)
    ]
    masked = sum(MASK in dict(draft.roles) for draft in drafts)
    return {
        "counts": [("Cases", len(drafts)), ("With a mask", masked), ("Unused", len(plan.unused))],
        "page": page,
        "rows": rows,
        "roles": roles,
        "role_choices": sorted({*ROLES, *roles}, key=role_order),
        "unused": plan.unused,
    }


def _corrected_cases(imported: Import) -> set[str]:
    """Name the dataset's cases whose masks a person has adopted."""
    if not (imported.dataset and imported.dataset.current):
        return set()
    adopted = imported.dataset.current.references.filter(mask__in=corrections_of(imported.dataset))
    return set(adopted.values_list("case__name", flat=True))


def check_mask_labels(imported: Import) -> None:
    """Raise `InputError` if the values in the previewed masks could mean several things."""
    summary, current = imported.summary, imported.dataset and imported.dataset.current
    if not isinstance(summary, ScanSummary) or imported.choices.mask_labels or summary.label_names:
        return
    if current and current.schema.labels:
        return
    keys = request_case_previews(imported, ScanPlan.of(imported).drafts[:CASES_PER_PAGE])
    previews = (case_previews_of(imported).read(str(key), {}) for key in keys)
    values = sorted({value for preview in previews for value in preview.get("labels", [])})
    if values and len(built_in_fitting(values)) > 1:
        raise InputError(
            f"The masks hold the values {', '.join(map(str, values))}, which tools use for "
            "different things. Choose what they mean, and then import."
        )


def _file_label(source: VolumeSource | None) -> tuple[str, str] | None:
    """Return the file's name in full, and without its folders."""
    return (source.label, source.label.rpartition("/")[2]) if source else None


def apply_edits(imported: Import, posted: QueryDict) -> bool:
    """Apply the edits made in the table, and return whether files changed their roles."""
    if names := _prefixed(posted, "case-"):
        case_edits.rename_cases(imported, validated(dict[int, str], names))
    roles = {old: new for old, new in _prefixed(posted, "role-").items() if new != old}
    if roles:
        case_edits.change_roles(imported, roles)
    return bool(roles)


def _prefixed(posted: QueryDict, prefix: str) -> dict[str, str]:
    return {key[len(prefix) :]: str(posted[key]) for key in posted if key.startswith(prefix)}


def case_preview(request: Request, import_id: int, key: int) -> HttpResponse:
    imported = reach(request.user, Import, Role.EDITOR, pk=import_id)
    if (seen := case_previews_of(imported).read(str(key))) is None:
        return HttpResponse(status=204)
    context = {"imported": imported, "key": key, "case_preview": seen}
    return TemplateResponse(request, "datasets/preview/case_preview.html", context)


def code_key(request: Request, import_id: int) -> HttpResponse:
    """Only its sender may have the key, and only until the import is confirmed."""
    imported = reach(request.user, Import, Role.EDITOR, pk=import_id)
    if not (imported.created_by == request.user and imported.is_in_preview and imported.uses_codes):
        raise Http404
    headers = {"Content-Disposition": 'attachment; filename="key.csv"', "Cache-Control": "no-store"}
    write_csv(text := io.StringIO(), COLUMNS, (map(storable, row) for row in key_rows(imported)))
    return HttpResponse(text.getvalue(), "text/csv; charset=utf-8", headers=headers)


def case(request: Request, import_id: int, index: int) -> HttpResponse:
    imported = reach(request.user, Import, Role.EDITOR, pk=import_id)
    if not imported.is_in_preview or not isinstance(imported.summary, ScanSummary):
        return redirect(imported)
    back = f"{imported.get_absolute_url()}?page={index // CASES_PER_PAGE + 1}"
    if request.method == "POST":
        added = {at: role for at, role in _prefixed(request.POST, "add-").items() if role}
        name, roles = request.POST.get("name", ""), request.POST.getlist("role")
        try:
            case_edits.edit_case(imported, index, name, roles, validated(dict[int, str], added))
        except InputError as error:
            messages.error(request, str(error))
        else:
            return redirect(back)
    plan = ScanPlan.of(imported)
    draft = plan.drafts[index] if index < len(plan.drafts) else Draft("", [])
    context = {
        "imported": imported,
        "draft": draft,
        "unused": Paginator(list(enumerate(plan.unused)), 50).get_page(request.GET.get("page")),
        "role_choices": sorted({*ROLES, *dict(draft.roles)}, key=role_order),
        "back": back,
    }
    return TemplateResponse(request, "datasets/preview/case.html", context)
