"""Reading photos and their labels, short of decoding every photo."""

from contextlib import suppress
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

import numpy as np

from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.reading import Collection, check_photo, hold_out, read_collection
from labelpond.annotation.reading.photos import decode_photo, has_photo_content
from labelpond.errors import InputError
from labelpond.progress import Progress
from labelpond_web.datasets.importing.imports import storable
from labelpond_web.datasets.importing.staging import JsonFolder
from labelpond_web.datasets.labels import PhotoLabels, concept_counts
from labelpond_web.datasets.models import Import, Kind
from labelpond_web.datasets.photos import paths_in_order

SAMPLES = 18
# Past this many photos, the preview reads only their headers.
MOST_DECODED = 500
HEADERS_ONLY = "A photo that turns out to be cut short will be left out, and named in the report."


def write_plan(imported: Import, plan: JsonFolder, progress: Progress) -> None:
    choices, files = imported.choices, imported.staging.files
    known = _known_paths(imported)
    # The split waits for the import, which finds the duplicates.
    found = read_collection(files, options=choices.labels, test_share=0, known=list(known))
    sent = [path for path in found.photos if path not in known or (found.root / path).exists()]
    if not (sent or found.labels.split.any()):
        raise InputError("No photos were found, and no labels for those in the dataset.")
    plan.write("photos", {"all": found.photos, "sent": sent})
    plan.write("problems", list(map(astuple, found.problems)))
    PhotoLabels(np.arange(len(found.photos)), found.labels).save(plan.folder / "labels")
    summary: dict[str, Any] = {
        "kind": Kind.PHOTOS,
        "root": str(found.root.relative_to(files)),
        "notes": list(map(storable, found.notes)),
    }
    if choices.preview:
        unreadable = _unreadable(found.root, sent, progress)
        sent = [path for path in sent if path not in unreadable]
        is_readable = np.array([path not in unreadable for path in found.photos])
        found = replace(found, labels=replace(found.labels, split=found.labels.split * is_readable))
        likely = hold_out(found.labels, choices.test_share, choices.seed)
        if len(sent) + len(unreadable) > MOST_DECODED:
            summary["notes"].append(HEADERS_ONLY)
        summary |= _reading(found) | {
            "counts": _counts(likely, len(sent)),
            "unreadable": list(unreadable.items()),
            "concepts": concept_counts(likely),
            "clashes": sum(path in known for path in sent),
            "samples": _samples(found, set(sent), plan),
        }
    plan.write("summary", summary)


def _known_paths(imported: Import) -> set[str]:
    """Those in the dataset that is added to."""
    version = imported.dataset.current if imported.dataset else None
    if version is None:
        return set()
    return set(paths_in_order(version.dataset_id, version.photo_labels.photo_ids))


def _unreadable(root: Path, paths: list[str], progress: Progress) -> dict[str, str]:
    """Return the reason for each file that the import will not be able to decode."""
    reasons = {}
    for done, path in enumerate(paths):
        progress(done / len(paths))
        if len(paths) > MOST_DECODED and has_photo_content(root / path):
            continue
        try:
            decode_photo(root / path, longest_side=64)
        except InputError as error:
            reasons[path] = str(error)
    return reasons


def _reading(found: Collection) -> dict[str, Any]:
    return {
        "source": found.source,
        "alternatives": list(map(asdict, found.alternatives)),
        "separator": found.separator,
        "has_split": bool(len(found.labels.rows(Split.TEST))),
    }


def _counts(labels: Labels, sent: int) -> list[tuple[str, int]]:
    train, test = len(labels.rows(Split.TRAIN)), len(labels.rows(Split.TEST))
    return [("Photos", sent), ("Concepts", len(labels.concepts)), ("Train", train), ("Test", test)]


def _samples(found: Collection, sent: set[str], plan: JsonFolder) -> list[dict[str, Any]]:
    """Evenly spread photos, with their tags. Those that were sent get a picture."""
    rows = [row for row, path in enumerate(found.photos) if path in sent or found.labels.split[row]]
    samples = []
    for index, row in enumerate(rows[:: max(1, len(rows) // SAMPLES)][:SAMPLES]):
        path, picture = found.photos[row], None
        with suppress(InputError):
            if path in sent:
                (plan.folder / f"{index}.jpg").write_bytes(check_photo(found.root / path).thumbnail)
                picture = index
        tags = found.labels.tags_of(row) if found.labels.split[row] else None
        samples.append({"path": storable(path), "tags": tags, "picture": picture})
    return samples
