"""An import's page: its progress, its preview, or why it stopped."""

from typing import Any

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from labelpond.errors import InputError
from labelpond.measures import Metric
from labelpond_web.datasets.forms import PreviewForm, form_for
from labelpond_web.datasets.importing import expiry, imports
from labelpond_web.datasets.importing.case_previews import case_previews_of
from labelpond_web.datasets.importing.scan_plan import ScanPlan, open_problems
from labelpond_web.datasets.models import Import, Kind, Stage
from labelpond_web.datasets.views import preview_cases
from labelpond_web.datasets.views.changes import shown_effects
from labelpond_web.datasets.views.concepts import COUNT_COLUMNS
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.ui.tables import Column, Row, Table

TOTAL_COLUMNS = [
    Column("name", "Concept"),
    Column("photos", "Photos", Metric("Photos", "Photos that the files tag so.", None, digits=0)),
]


def page(request: Request, import_id: int) -> HttpResponse:
    imported = reach(request.user, Import, Role.EDITOR, pk=import_id)
    if imported.stage == Stage.DONE:
        return redirect(imported.target)
    context: dict[str, Any] = {"imported": imported, "days": expiry.days_kept()}
    if imports.is_correctable(imported):
        form = context["form"] = form_for(imported, request.POST or None)
        if form.is_valid():
            try:
                _apply(request, imported, form)
            except InputError as error:
                form.add_error(None, str(error))
            else:
                return redirect(_next_page(request, imported))
    if not imported.is_in_preview:
        context["failure"] = imported.failure_for(request.user)
        return TemplateResponse(request, "datasets/preview/progress.html", context)
    summary = imported.summary
    assert summary is not None
    kind = summary.kind
    context |= (_photos if kind == Kind.PHOTOS else _scans)(request, imported)
    context |= {"summary": summary, "title": imports.title_of(imported)}
    return TemplateResponse(request, f"datasets/preview/{kind}.html", context)


def _next_page(request: Request, imported: Import) -> str:
    """Return the page to show next.

    A link to another of the preview's pages sends the form first, with itself as `then`.
    """
    then = request.POST.get("then", "")
    return then if then.startswith(imported.get_absolute_url()) else request.get_full_path()


def _apply(request: Request, imported: Import, form: PreviewForm) -> None:
    changes = form.changes()
    has_moved_files = preview_cases.apply_edits(imported, request.POST)
    if imports.correct(imported, changes) or has_moved_files:
        if "confirm" in request.POST:
            messages.info(request, "Your changes alter how the files are read. Check, then import.")
    elif "confirm" in request.POST:
        preview_cases.check_mask_labels(imported)
        imports.confirm(imported)


def _photos(request: Request, imported: Import) -> dict[str, Any]:
    staging, summary = imported.staging, imported.photo_summary
    unusable = staging.read("skipped", []) + summary.unreadable
    rows = (
        Row({"name": name, "train": train, "test": test, "photos": train + test})
        for name, train, test in summary.concepts
    )
    # A dataset's photos keep their sides, which the files alone do not tell.
    columns, sort = (TOTAL_COLUMNS, "-photos") if summary.effects else (COUNT_COLUMNS, "-train")
    return {
        **(shown_effects(summary.effects) if summary.effects else {}),
        "counts": summary.counts,
        "concepts": Table(request, "concepts", columns, rows, sort=sort, page_size=10),
        "problems": _problems(request, unusable + staging.plan.read("problems")),
    }


def _scans(request: Request, imported: Import) -> dict[str, Any]:
    plan = ScanPlan.of(imported)
    found = [(problem.path, problem.reason) for problem in open_problems(imported, plan)]
    problems = _problems(request, imported.staging.plan.read("skipped") + found)
    return preview_cases.case_grid(request, imported, plan) | {"problems": problems}


def _problems(request: Request, pairs: list[tuple[str, str]]) -> Table:
    rows = (
        Row({"path": imports.storable(path), "reason": imports.storable(reason)})
        for path, reason in pairs
    )
    columns = [Column("path", "File"), Column("reason", "Reason")]
    return Table(request, "problems", columns, rows, page_size=10)


def picture(request: Request, import_id: int, key: int) -> HttpResponseBase:
    imported = reach(request.user, Import, Role.EDITOR, pk=import_id)
    for folder in (imported.staging.plan.folder, case_previews_of(imported).folder):
        if (path := folder / f"{key}.jpg").exists():
            headers = {"Cache-Control": "no-store"}
            return FileResponse(path.open("rb"), content_type="image/jpeg", headers=headers)
    raise Http404


@require_POST
def discard(request: Request, import_id: int) -> HttpResponse:
    imported = reach(request.user, Import, Role.EDITOR, pk=import_id)
    parent = imported.parent
    expiry.discard(imported)
    return redirect(parent)
