"""The requests that the viewer's tools make."""

import zlib
from math import prod

import numpy as np
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST
from pydantic import FiniteFloat, TypeAdapter, ValidationError

from labelpond.errors import InputError
from labelpond_web.datasets import masks
from labelpond_web.datasets.models import Reference
from labelpond_web.jobs import store
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.viewer import services
from labelpond_web.viewer.layers import grid_for
from labelpond_web.viewer.models import BoxSegmentation, MaskEdit

Point = tuple[FiniteFloat, FiniteFloat, FiniteFloat]
CORNERS = TypeAdapter(tuple[Point, Point])


@require_POST
def save_edit(request: Request, reference_id: int) -> HttpResponse:
    """The body is the whole mask as the viewer holds it, deflated."""
    reference = reach(request.user, Reference, Role.REVIEWER, pk=reference_id)
    result_id = request.GET.get("result", "")
    result = get_object_or_404(reference.results, pk=result_id) if result_id.isdecimal() else None
    grid = grid_for(reference, request.GET.get("grid", ""))
    if grid.stride > 1:
        raise InputError("This scan is too large to edit in the browser.")
    try:
        content = zlib.decompressobj().decompress(request.body, 2 * prod(grid.shape) + 2)
        shown = np.frombuffer(content, "<u2").reshape(grid.shape, order="F")
    except (zlib.error, ValueError) as error:
        raise InputError("The mask does not fit the scan.") from error
    mask = grid.restore(shown.astype(np.min_scalar_type(shown.max())))
    return JsonResponse({"edit": services.save_edit(reference, result, mask, request.user).pk})


@require_POST
def start_box(request: Request, reference_id: int) -> HttpResponse:
    reference = reach(request.user, Reference, Role.REVIEWER, pk=reference_id)
    try:
        corners = CORNERS.validate_json(request.body)
    except ValidationError as error:
        raise InputError("A box is two corners of three numbers each.") from error
    box = services.start_box(reference, corners, request.user)
    query = request.GET.urlencode()
    layer = reverse("layer", args=[reference.pk, "box", box.pk])
    return JsonResponse({"status": reverse("box", args=[box.pk]), "layer": f"{layer}?{query}"})


def box_status(request: Request, box_id: int) -> HttpResponse:
    job = reach(request.user, BoxSegmentation, pk=box_id).job
    return JsonResponse({"isActive": job.is_active, "error": job.error})


def download_edit(request: Request, edit_id: int) -> HttpResponseBase:
    edit = reach(request.user, MaskEdit, pk=edit_id)
    return store.serve(edit.mask, "application/gzip", f"{edit.reference}.nii.gz")


@require_POST
def adopt_edit(request: Request, edit_id: int) -> HttpResponse:
    edit = reach(request.user, MaskEdit, Role.EDITOR, pk=edit_id)
    dataset, case_id = edit.reference.version.dataset, edit.reference.case_id
    version = masks.adopt(dataset, request.user, {case_id: edit.as_reference}, str(edit)).version
    messages.success(request, f"{version} of the dataset has this mask. Earlier runs keep theirs.")
    return redirect("view-case", version.references.get(case=case_id).pk)
