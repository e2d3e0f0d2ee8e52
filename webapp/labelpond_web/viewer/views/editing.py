"""The requests that the editor makes."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from labelpond.errors import InputError
from labelpond_web.datasets.models import Reference
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.results.models import CaseResult
from labelpond_web.viewer import services
from labelpond_web.viewer.appearances import appearance_of
from labelpond_web.viewer.grid import DisplayGrid
from labelpond_web.viewer.models import MaskEdit
from labelpond_web.viewer.palettes import Palette
from labelpond_web.viewer.run_lengths import decode_mask, encode_changes
from labelpond_web.viewer.tools import ToolRequest, use_tool
from labelpond_web.viewer.views.downloads import serve_mask
from labelpond_web.viewer.views.layers import grid_for

NOT_READY = 202


@require_POST
def save_edit(request: Request, reference_id: int) -> HttpResponse:
    reference, result, grid = _edited(request, reference_id)
    labels, _ = decode_mask(_part(request, "mask"), grid.shape)
    labels, schema = Palette.of(reference, result).store(labels)
    edit = services.save_edit(reference, result, grid.restore(labels), schema, request.user)
    return JsonResponse({"edit": edit.pk})


@require_POST
def ready_tools(request: Request, reference_id: int) -> HttpResponse:
    """Start what the click tools need. The editor asks again until the answer is 204."""
    reference, _, _ = _edited(request, reference_id)
    is_ready = appearance_of(reference.case, request.GET["grid"]) is not None
    return HttpResponse(status=204 if is_ready else NOT_READY)


@require_POST
def tool(request: Request, reference_id: int) -> HttpResponse:
    """Answer with what the tool changes in the mask that was sent. Nothing is stored."""
    reference, result, grid = _edited(request, reference_id)
    try:
        use = ToolRequest.model_validate_json(_part(request, "use"))
    except ValidationError as error:
        raise InputError(f"That tool cannot be used: {error.errors()[0]['msg']}.") from error
    appearance = None
    if use.needs_appearance:
        appearance = appearance_of(reference.case, request.GET["grid"])
        if appearance is None:
            return HttpResponse(status=NOT_READY)
    before, painted = decode_mask(_part(request, "mask"), grid.shape)
    labels = before.copy(order="F")
    use_tool(use, labels, painted, Palette.of(reference, result).shown, grid, appearance)
    return HttpResponse(encode_changes(before, labels), "application/octet-stream")


def download_edit(request: Request, edit_id: int) -> HttpResponseBase:
    edit = reach(request.user, MaskEdit, pk=edit_id)
    return serve_mask(request, edit.mask, f"{edit.reference}-edit-{edit.pk}", edit.schema)


@require_POST
def adopt_edit(request: Request, edit_id: int) -> HttpResponse:
    edit = reach(request.user, MaskEdit, Role.EDITOR, pk=edit_id)
    version = services.adopt_edit(edit, request.user)
    messages.success(request, f"{version} of the dataset has this mask. Earlier runs keep theirs.")
    return redirect("view-case", version.references.get(case=edit.reference.case_id).pk)


def _edited(
    request: Request, reference_id: int
) -> tuple[Reference, CaseResult | None, DisplayGrid]:
    reference = reach(request.user, Reference, Role.REVIEWER, pk=reference_id)
    result_id = request.GET.get("result", "")
    result = get_object_or_404(reference.results, pk=result_id) if result_id.isdecimal() else None
    grid = grid_for(reference, request.GET.get("grid", ""))
    if grid.stride > 1:
        raise InputError("This scan is too large to edit in the browser.")
    return reference, result, grid


def _part(request: Request, name: str) -> bytes:
    file = request.FILES.get(name)
    return file.read() if file else b""
