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

from labelpond.segmentation.grids import resample
from labelpond.segmentation.pictures import save_overlay
from labelpond.segmentation.reading import CaseFiles, load_case, measure_case
from labelpond_web.datasets.importing.drafts import Draft
from labelpond_web.datasets.models import Import
from labelpond_web.datasets.staging import JsonFolder
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase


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
    mask = resample(case.mask, scan, labels=True).data if case.mask else None
    save_overlay(scan, mask, picture, {})
    values = np.unique(case.mask.data[case.mask.data > 0]).tolist() if case.mask else []
    return {"shape": extent.shape, "spacing": extent.spacing, "labels": values, "notes": case.notes}
