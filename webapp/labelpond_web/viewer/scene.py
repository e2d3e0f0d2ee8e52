"""What the viewer is asked to show. Put one in "viewer/viewer.html" as `scene`."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from labelpond_web.datasets.models import Reference
from labelpond_web.results.models import CaseResult
from labelpond_web.viewer.models import MaskEdit


def scene_of(
    reference: Reference,
    results: Sequence[CaseResult] = (),
    edit: MaskEdit | None = None,
    *,
    can_edit: bool = False,
    blind: bool = False,
) -> dict[str, Any]:
    """A row of planes for each result. `edit` stands in for the first row's mask."""
    scans = {scan.contrast: scan.pk for scan in reference.case.scans.all()}
    wanted = results[0].outcome.main_contrast if results else "flair"
    grid = wanted if wanted in scans else next(iter(scans))

    def layer(kind: str, pk: int, exists: object = True) -> str | None:
        url = reverse("layer", args=[reference.pk, kind, pk])
        return f"{url}?{urlencode({'grid': grid})}" if exists else None

    rows = [
        {
            "title": "Proposed" if blind else result.run.name,
            "mask": layer("result", result.pk, result.mask),
            "probability": layer("probability", result.pk, result.probability and not blind),
        }
        for result in results
    ] or [{"title": "", "mask": None, "probability": None}]
    if edit:
        rows[0] |= {"title": str(edit), "mask": layer("edit", edit.pk)}
    query = urlencode({"grid": grid, "result": results[0].pk if results else ""})
    return {
        "contrast": grid,
        "scans": {contrast: layer("scan", pk) for contrast, pk in scans.items()},
        "reference": layer("reference", 0, reference.mask),
        "rows": rows,
        "saveUrl": can_edit and f"{reverse('save-edit', args=[reference.pk])}?{query}",
        "boxUrl": can_edit and f"{reverse('start-box', args=[reference.pk])}?{query}",
    }


def first_layers(scene: dict[str, Any]) -> list[str]:
    """Those that the viewer opens with, for fetching ahead."""
    urls = [scene["scans"][scene["contrast"]], scene["reference"], scene["rows"][0]["mask"]]
    return [url for url in urls if url]
