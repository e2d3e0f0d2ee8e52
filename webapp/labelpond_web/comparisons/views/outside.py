"""Importing predictions that were made elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from labelpond.comparison.mask_files import Overlap, suggest_mapping
from labelpond_web.comparisons.forms import MappingForm, MasksForm, ScoresForm
from labelpond_web.comparisons.models import MaskImport
from labelpond_web.comparisons.services import imports
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.ui.tables import Column, Row, Table


def import_run(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    is_photos = dataset.kind == Kind.PHOTOS
    form = (ScoresForm if is_photos else MasksForm)(request.POST or None, request.FILES or None)
    if not form.is_valid():
        context = {
            "dataset": dataset,
            "form": form,
            "waiting": dataset.mask_imports.filter(run=None),
        }
        return TemplateResponse(request, "comparisons/import_run.html", context)
    options = dict(form.cleaned_data)
    upload = options.pop("file")
    file, name = Path(upload.temporary_file_path()), options.pop("name") or Path(upload.name).stem
    if is_photos:
        return redirect(imports.import_scores(dataset, request.user, file, name, **options))
    return redirect(imports.import_masks(dataset, file, name))


def mask_import(request: Request, import_id: int) -> HttpResponse:
    imported = reach(request.user, MaskImport, Role.EDITOR, pk=import_id)
    if imported.run:
        return redirect(imported.run)
    context: dict[str, Any] = {"imported": imported}
    if imported.job.is_done:
        overlaps = imported.overlaps()
        data = request.POST if request.method == "POST" else None
        form = MappingForm(data, suggest_mapping(overlaps).items())
        if form.is_valid():
            is_outline = "outline" in request.POST
            run = imports.confirm_masks(
                imported, request.user, form.mapping(), is_outline=is_outline
            )
            return redirect(run)
        context |= {"labels": _labels(form, overlaps), **_coverage(request, imported)}
    return TemplateResponse(request, "comparisons/mask_import.html", context)


def _labels(form: MappingForm, overlaps: Iterable[Overlap]) -> list[dict[str, Any]]:
    """Describe each label in the files by its field, its size and the reference labels under it."""
    voxels: dict[int, Counter[int | None]] = defaultdict(Counter)
    for label, reference, count in overlaps:
        voxels[label][reference] += count
    labels = []
    for label, under in sorted(voxels.items()):
        total = under.total()
        under.pop(None, None)
        shares = [(true, 100 * count / under.total()) for true, count in under.most_common(4)]
        labels.append({"field": form[str(label)], "voxels": total, "shares": shares})
    return labels


def _coverage(request: Request, imported: MaskImport) -> dict[str, Any]:
    assert imported.dataset.current is not None
    errors = dict(imported.masks.values_list("case", "error"))
    labelled = imported.dataset.current.references.exclude(mask="").values_list(
        "case", "case__name"
    )
    misses = [
        (name, f"{errors.get(case, 'No mask was found.')} It counts as a miss.")
        for case, name in labelled
        if errors.get(case) != ""
    ]
    rows = [Row({"what": what, "reason": reason}) for what, reason in (*misses, *imported.problems)]
    columns = [Column("what", "Case or file"), Column("reason", "Problem")]
    return {
        "found": list(errors.values()).count(""),
        "missed": len(misses),
        "table": rows and Table(request, "problems", columns, rows),
    }


@require_POST
def discard_masks(request: Request, import_id: int) -> HttpResponse:
    imported = reach(request.user, MaskImport, Role.EDITOR, pk=import_id)
    imports.discard_masks(imported)
    return redirect("import-run", imported.dataset_id)
