"""What the viewer is asked to show. Put one in "viewer/viewer.html" as `scene`."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from labelpond.segmentation.grids import with_spacing
from labelpond.segmentation.patients import visit_order
from labelpond.segmentation.reading.names import BRAIN
from labelpond_web.datasets.models import Reference, Scan
from labelpond_web.results.models import CaseResult, preparation_for
from labelpond_web.viewer.alignment import adjacent_visits
from labelpond_web.viewer.grid import grid_of
from labelpond_web.viewer.models import MaskEdit
from labelpond_web.viewer.palettes import Palette

BRAIN_COLOUR = [120, 200, 255]
PREVIOUS_VISIT, NEXT_VISIT = ("previous visit", [255, 255, 255]), ("next visit", [255, 130, 255])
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

    The brain's outline can be switched on, and so can the patient's previous and next visits.
    """
    scans = {scan.contrast: scan for scan in reference.case.scans.all()}
    scans.pop(BRAIN, None)
    first = results[0] if results else None
    wanted = first.outcome.main_contrast if first else "flair"
    grid = scans.get(wanted) or next(iter(scans.values()))
    # Browsers keep layers, whose values follow the dataset's latest labels, and whose scans move
    # when the case is first prepared.
    preparation = preparation_for(reference.case)
    query = {"grid": grid.contrast, "labels": reference.version.dataset.versions.count()}
    scan_query = {"grid": grid.contrast, **({"aligned": 1} if preparation.transforms else {})}

    def layer(kind: str, pk: int, exists: object = True) -> str | None:
        url = reverse("layer", args=[reference.pk, kind, pk])
        parameters = scan_query if kind in ("scan", "probability") else query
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
    layers = {contrast: layer("scan", scan.pk) for contrast, scan in scans.items()}
    outlines = [_outline("Brain", layer("brain", 0), BRAIN_COLOUR)] if preparation.brain else []
    for other, _ in adjacent_visits(first) if first and not blind else ():
        is_previous = visit_order(str(other)) < visit_order(str(first))
        when, colour = PREVIOUS_VISIT if is_previous else NEXT_VISIT
        layers[f"{other.outcome.main_contrast}, {when}"] = layer("visit-scan", other.pk)
        outlines.append(_outline(when.capitalize(), layer("visit-mask", other.pk), colour))
    return {
        "contrast": grid.contrast,
        "scans": layers,
        "spacing": None if reference.case.spacing else _assumed_spacing(grid, first),
        "reference": layer("reference", 0, reference.mask),
        "palette": palette,
        "isCompared": len(results) > 1 or bool(reference.mask and (first or edit)),
        "rows": rows,
        "outlines": outlines,
        "name": reference.case.name,
        "editor": can_edit and _editor(reference, first, grid),
    }


def first_layers(scene: dict[str, Any]) -> list[str]:
    """Return the layers that the viewer opens with, for fetching ahead."""
    urls = [scene["scans"][scene["contrast"]], scene["reference"], scene["rows"][0]["mask"]]
    return [url for url in dict.fromkeys(urls) if url]


def _outline(title: str, url: str | None, colour: list[int]) -> dict[str, Any]:
    return {"title": title, "url": url, "colour": colour}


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
