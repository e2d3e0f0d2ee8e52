"""Sends a scan, mask or probability map to the viewer: raw voxels, first axis fastest."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control
from isal import igzip

from labelpond.segmentation.reading import read_volume
from labelpond.segmentation.volume import Volume
from labelpond_web.datasets.models import Reference
from labelpond_web.jobs.store import path_of
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.models import CaseResult, preparation_for
from labelpond_web.viewer.alignment import adjacent_visits, aligned_with, brain_on
from labelpond_web.viewer.grid import DisplayGrid, grid_of
from labelpond_web.viewer.models import MaskEdit
from labelpond_web.viewer.palettes import Palette

LEVELS = 2**16 - 1


@cache_control(private=True, max_age=3600)
def layer(request: Request, reference_id: int, kind: str, pk: int) -> HttpResponse:
    reference = reach(request.user, Reference, pk=reference_id)
    shown = request.GET.get("grid", "")
    grid = grid_for(reference, shown)
    header: dict[str, Any] = grid.as_json()
    if kind == "scan":
        row = get_object_or_404(reference.case.scans, pk=pk)
        scan = aligned_with(
            shown, row.contrast, read_volume(row.file()), preparation_for(reference.case)
        )
        voxels, header["window"], header["range"] = _quantised(grid.show(scan))
    elif kind == "visit-scan":
        voxels, header["window"], header["range"] = _quantised(grid.show(_visit(reference, pk)[0]))
    elif kind == "visit-mask":
        voxels = grid.show(_visit(reference, pk)[1], labels=True).astype("<u2")
    elif kind == "brain":
        brain = brain_on(shown, grid.scan, preparation_for(reference.case))
        voxels = grid.show(brain, labels=True).astype("<u2")
    elif kind == "probability":
        probability = _stored(_result(reference, pk).probability)
        voxels = (grid.show(probability) * 255 + 0.5).astype(np.uint8)
    else:
        voxels = grid.show(_mask(reference, kind, pk), labels=True).astype("<u2")
    headers = {"Content-Encoding": "gzip", "X-Layer": json.dumps(header)}
    content = igzip.compress(voxels.tobytes("F"), 1)
    return HttpResponse(content, "application/octet-stream", headers=headers)


def grid_for(reference: Reference, contrast: str) -> DisplayGrid:
    scan = reference.case.scans.filter(contrast=contrast).first()
    if scan is None:
        raise Http404
    return grid_of(scan.file())


def _mask(reference: Reference, kind: str, pk: int) -> Volume:
    """Return the mask in its palette's values."""
    if kind == "reference":
        key, palette, schema = reference.mask, Palette.of(reference, None), None
    elif kind == "result":
        result = _result(reference, pk)
        key, palette, schema = result.mask, Palette.of(reference, result), None
    elif kind == "edit":
        edit = get_object_or_404(MaskEdit, reference__case=reference.case_id, pk=pk)
        key, palette, schema = edit.mask, Palette.of(reference, edit.result), edit.schema
    else:
        raise Http404
    mask = _stored(key)
    return replace(mask, data=palette.show(mask.data, schema))


def _visit(reference: Reference, pk: int) -> tuple[Volume, Volume]:
    """Return the scan and mask of another visit's result, aligned with this case in that run."""
    own = get_object_or_404(CaseResult, reference__case=reference.case_id, run__cases=pk)
    for other, matrix in adjacent_visits(own):
        if other.pk == pk:
            visit, _ = other.segmented().load()
            affine = matrix @ visit.scan.affine
            return Volume(visit.scan.data, affine), Volume(visit.labels, affine)
    raise Http404


def _result(reference: Reference, pk: int) -> CaseResult:
    return get_object_or_404(CaseResult, reference__case=reference.case_id, pk=pk)


def _stored(key: str) -> Volume:
    if not key:
        raise Http404
    return read_volume(path_of(key))


def _quantised(data: np.ndarray) -> tuple[np.ndarray, list[float], list[float]]:
    """Return 16-bit voxels, a good window in those units, and the intensities of 0 and `LEVELS`."""
    low, high = float(data.min()), float(data.max())
    voxels = ((data - low) * np.float32(LEVELS / (high - low or 1))).astype("<u2")
    sample = voxels[::3, ::3]
    top = float(np.percentile(sample[sample > 0], 99.7)) if sample.any() else LEVELS
    return voxels, [0, top], [low, high]
