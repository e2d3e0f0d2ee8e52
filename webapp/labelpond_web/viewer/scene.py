"""What the viewer is asked to show. Put one in "viewer/viewer.html" as `scene`."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from labelpond.segmentation.grids import with_spacing
from labelpond_web.datasets.models import Reference, Scan
from labelpond_web.results.models import CaseResult
from labelpond_web.viewer.grid import grid_of
from labelpond_web.viewer.models import MaskEdit
from labelpond_web.viewer.palettes import Palette

EDITOR_ROUTES = {"save": "save-edit", "ready": "ready-tools", "tool": "tool"}


def scene_of(
    reference: Reference,
    results: Sequence[CaseResult] = (),
    edit: MaskEdit | None = None,
    *,
    can_edit: bool = False,
    blind: bool = False,
) -> dict[str, Any]:
    """Return a scene with a row of planes for each result. `edit` replaces the first row's mask.

    `outlines` is for further layers that can be switched on, each a `title`, `url` and `colour`.
    """
    scans = {scan.contrast: scan for scan in reference.case.scans.all()}
    first = results[0] if results else None
    wanted = first.outcome.main_contrast if first else "flair"
    grid = scans.get(wanted) or next(iter(scans.values()))
    # Browsers keep layers, whose values follow the dataset's latest labels.
    query = {"grid": grid.contrast, "labels": reference.version.dataset.versions.count()}

    def layer(kind: str, pk: int, exists: object = True) -> str | None:
        url = reverse("layer", args=[reference.pk, kind, pk])
        parameters = {"grid": grid.contrast} if kind in ("scan", "probability") else query
        return f"{url}?{urlencode(parameters)}" if exists else None

    palette = Palette.of(reference, None).as_json()
    rows = [
        {
            "title": "Proposed" if blind else result.run.name,
            "mask": layer("result", result.pk, result.mask),
            "probability": layer("probability", result.pk, result.probability and not blind),
            "palette": Palette.of(reference, result).as_json(),
        }
        for result in results
    ] or [{"title": "Reference", "mask": layer("reference", 0, reference.mask), "palette": palette}]
    if edit:
        rows[0] |= {"title": str(edit), "mask": layer("edit", edit.pk), "probability": None}
    return {
        "contrast": grid.contrast,
        "scans": {contrast: layer("scan", scan.pk) for contrast, scan in scans.items()},
        "spacing": None if reference.case.spacing else _assumed_spacing(grid, first),
        "reference": layer("reference", 0, reference.mask),
        "palette": palette,
        "isCompared": len(results) > 1 or bool(reference.mask and (first or edit)),
        "rows": rows,
        "outlines": [],
        "name": reference.case.name,
        "editor": can_edit and _editor(reference, first, grid),
    }


def first_layers(scene: dict[str, Any]) -> list[str]:
    """Return the layers that the viewer opens with, for fetching ahead."""
    urls = [scene["scans"][scene["contrast"]], scene["reference"], scene["rows"][0]["mask"]]
    return [url for url in dict.fromkeys(urls) if url]


def _editor(reference: Reference, result: CaseResult | None, grid: Scan) -> dict[str, str]:
    query = urlencode({"grid": grid.contrast, "result": result.pk if result else ""})
    urls = {
        key: f"{reverse(name, args=[reference.pk])}?{query}" for key, name in EDITOR_ROUTES.items()
    }
    # Another installation at this address may have used the same ids.
    return urls | {"draft": f"{reference.case_id}-{result.pk if result else 0}-{grid.content[:16]}"}


def _assumed_spacing(scan: Scan, result: CaseResult | None) -> list[float]:
    """Plain images are drawn with the spacing that the run took them to have."""
    grid, parameters = grid_of(scan.file()), result.run.parameters if result else {}
    spaced = with_spacing(grid.scan, parameters.get("pixel_mm"), parameters.get("slice_mm"))
    return grid.reordered(spaced.spacing_mm * grid.stride).tolist()
