"""Sends a scan, mask or probability map to the viewer: raw voxels, first axis fastest."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from django.http import Http404, HttpResponse
from django.views.decorators.cache import cache_control
from isal import igzip

from labelpond.segmentation.reading import read_volume
from labelpond_web.datasets.models import Reference
from labelpond_web.jobs.store import path_of
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.models import CaseResult
from labelpond_web.viewer.grid import DisplayGrid, grid_of
from labelpond_web.viewer.models import MaskEdit

LEVELS = 2**16 - 1


@cache_control(private=True, max_age=3600)
def layer(request: Request, reference_id: int, kind: str, pk: int) -> HttpResponse:
    reference = reach(request.user, Reference, pk=reference_id)
    grid = grid_for(reference, request.GET.get("grid", ""))
    volume = read_volume(_file(reference, kind, pk))
    header: dict[str, Any] = grid.as_json()
    if kind == "scan":
        voxels, header["window"], header["range"] = _quantised(grid.show(volume))
    elif kind == "probability":
        voxels = (grid.show(volume) * 255 + 0.5).astype(np.uint8)
    else:
        voxels = grid.show(volume, labels=True).astype("<u2")
    headers = {"Content-Encoding": "gzip", "X-Layer": json.dumps(header)}
    content = igzip.compress(voxels.tobytes("F"), 1)
    return HttpResponse(content, "application/octet-stream", headers=headers)


def grid_for(reference: Reference, contrast: str) -> DisplayGrid:
    scan = reference.case.scans.filter(contrast=contrast).first()
    if scan is None:
        raise Http404
    return grid_of(scan.file())


def _file(reference: Reference, kind: str, pk: int) -> Path:
    if kind == "scan" and (scan := reference.case.scans.filter(pk=pk).first()):
        return scan.file()
    if kind == "reference" and (mask := reference.files().mask):
        return Path(mask)
    results = CaseResult.objects.filter(reference__case=reference.case_id)
    edits = MaskEdit.objects.filter(reference__case=reference.case_id)
    keys = {
        "result": results.values_list("mask", flat=True),
        "probability": results.values_list("probability", flat=True),
        "edit": edits.values_list("mask", flat=True),
        "box": reference.boxes.values_list("mask", flat=True),
    }
    if kind in keys and (key := keys[kind].filter(pk=pk).first()):
        return path_of(key)
    raise Http404


def _quantised(data: np.ndarray) -> tuple[np.ndarray, list[float], list[float]]:
    """16-bit voxels, a good window in those units, and the intensities of 0 and of `LEVELS`."""
    low, high = float(data.min()), float(data.max())
    voxels = ((data - low) * np.float32(LEVELS / (high - low or 1))).astype("<u2")
    sample = voxels[::3, ::3]
    top = float(np.percentile(sample[sample > 0], 99.7)) if sample.any() else LEVELS
    return voxels, [0, top], [low, high]
