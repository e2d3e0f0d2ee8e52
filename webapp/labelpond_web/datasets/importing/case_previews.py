"""A preview of a case before it is imported: its size, its labels, and a slice with its mask.

Workers make them for the cases that someone views, and they are kept by what the case consists of.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from nibabel import orientations
from PIL import Image

from labelpond.segmentation.grids import resample
from labelpond.segmentation.reading import CaseFiles, load_case, measure_case
from labelpond.segmentation.volume import Volume
from labelpond_web.datasets.importing.scan_plan import Draft
from labelpond_web.datasets.models import Import
from labelpond_web.datasets.staging import JsonFolder
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase

SIDE = 336
AXIAL = 2
COLOURS = np.array(
    [(230, 70, 70), (46, 230, 200), (110, 140, 255), (255, 200, 40), (230, 110, 230)]
)


def case_previews_of(imported: Import) -> JsonFolder:
    return JsonFolder(imported.staging.folder / "case_previews")


def request_case_previews(imported: Import, drafts: Sequence[Draft]) -> list[int]:
    """Queue those that nobody has asked for yet. Returns each one's key."""
    case_previews, keys, tasks = case_previews_of(imported), [], []
    for draft in drafts:
        case = draft.to_json(imported.staging.files)
        subject = [case if draft.is_only_mask else case[1], imported.choices.spacing]
        keys.append(key := int(sha256(json.dumps(subject).encode()).hexdigest()[:12], 16))
        if case_previews.read(f"{key}-case") is None:
            case_previews.write(f"{key}-case", case)
            tasks.append({"import_id": imported.pk, "key": key})
    if tasks:
        lifecycle.start(imported.project, Queue.QUICK, Phase("import.look", tasks))
    return keys


def preview_case(files: CaseFiles, picture: Path) -> dict[str, Any]:
    extent = measure_case(files)
    main = next(iter(files.sources))
    case = load_case(replace(files, scans={main: files.scans[main]}))
    scan = case.scans[main]
    mask = resample(case.mask, scan, labels=True) if case.mask else None
    _overlay(scan, mask).save(picture, "JPEG", quality=88)
    values = np.unique(case.mask.data[case.mask.data > 0]).tolist() if case.mask else []
    return {"shape": extent.shape, "spacing": extent.spacing, "labels": values, "notes": case.notes}


def _overlay(scan: Volume, mask: Volume | None) -> Image.Image:
    """The slice with the most mask, in radiological convention."""
    turn = orientations.ornt_transform(
        orientations.io_orientation(scan.affine), orientations.axcodes2ornt("LPI")
    )
    grey = orientations.apply_orientation(scan.data, turn)
    labels = orientations.apply_orientation(mask.data, turn) if mask else np.zeros_like(grey, bool)
    sides_mm = (np.array(scan.data.shape) * scan.spacing_mm)[np.argsort(turn[:, 0])]
    # Axial, unless that would show a few sagittal or coronal slices edge on.
    across = int(sides_mm.argmin()) if sides_mm.min() < sides_mm[AXIAL] / 2 else AXIAL
    plane = [axis for axis in range(3) if axis != across]
    areas = np.count_nonzero(labels, axis=tuple(plane))
    index = areas.argmax() if areas.any() else len(areas) // 2
    rgb = _coloured(grey.take(index, across).T, labels.take(index, across).T.astype(int))
    width, height = np.ceil(sides_mm[plane] * SIDE / sides_mm[plane].max()).astype(int).tolist()
    return Image.fromarray(rgb).resize((width, height), Image.Resampling.BILINEAR)


def _coloured(shades: np.ndarray, marks: np.ndarray) -> np.ndarray:
    rgb = np.interp(shades, np.percentile(shades, [0.1, 99.9]), [0, 255])[..., None].repeat(3, -1)
    rgb[marks > 0] = 0.55 * rgb[marks > 0] + 0.45 * COLOURS[(marks[marks > 0] - 1) % len(COLOURS)]
    return rgb.astype(np.uint8)
