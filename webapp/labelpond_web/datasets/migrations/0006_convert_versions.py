"""Gives each version the change set that leads to it, and turns dense labels into sparse ones.

A version keeps the order of its photos and concepts, which stored insights refer to, and its labels'
key as its digest, so that sign-offs stand.
"""

import json
import os
import re
from hashlib import sha256

import numpy as np
from django.conf import settings
from django.db import migrations
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

KINDS = {
    "Imported": "import",
    "Corrections": "review",
    "Renamed": "concepts",
    "Merged": "concepts",
    "Dropped": "concepts",
    "Restored": "restore",
}
NO, YES, BY_IMPORT, BY_PERSON = 3, 4, 1, 5
MAPS = {"photos": "i8", "sides": "u1", "scopes": "i4", "cells": "u1", "defaults": "u1"}


def convert(apps, schema_editor):
    for dataset in apps.get_model("datasets", "Dataset")._base_manager.all():
        imports = iter(dataset.imports.filter(stage="done").order_by("pk"))
        history = PhotoHistory(dataset) if dataset.kind == "photos" else CaseHistory()
        change_ids = {}
        for version in dataset.versions.order_by("number"):
            kind = KINDS.get(version.note.partition(" ")[0], "masks")
            restored = re.fullmatch(r"Restored version (\d+)", version.note)
            imported = next(imports, None) if kind == "import" else None
            version.change = dataset.changes.create(
                kind=kind,
                note=version.note,
                created=version.created,
                created_by_id=version.created_by_id,
                target_id=restored and change_ids.get(int(restored[1])),
                **history.advance(version, kind, imported),
            )
            version.save(update_fields=["change"])
            change_ids[version.number] = version.change.pk
            if imported:
                imported.change = version.change
                imported.save()
                dataset.has_sidecars |= any(
                    note.startswith("XMP labels") for note in imported.notes
                )
        dataset.save(update_fields=["has_sidecars"])
    os.sync()


class CaseHistory:
    def __init__(self):
        self.masks, self.schema = {}, {}

    def advance(self, version, kind, imported):
        masks = dict(version.references.values_list("case_id", "mask"))
        patch = {case: None for case in self.masks if case not in masks}
        patch |= {case: mask for case, mask in masks.items() if mask != self.masks.get(case)}
        schema = version.label_schema if version.label_schema != self.schema else None
        self.masks, self.schema = masks, version.label_schema
        if imported:
            said = patch | dict(imported.cases.values_list("pk", "imported_mask"))
            imported.masks = [(case, mask) for case, mask in said.items() if mask]
        return {"masks": list(patch.items()), "label_schema": schema}


class PhotoHistory:
    def __init__(self, dataset):
        self.paths = dict(dataset.photos.values_list("pk", "path"))
        self.maps = {name: {} for name in MAPS}
        self.concepts = {}  # id: name, parent, synonyms, former parents, merged into, is dropped
        self.slot_of_path, self.id_of_name, self.in_use = {}, {}, []
        self.scope, self.scope_concepts = 0, set()

    def advance(self, version, kind, imported):
        patch = {name: {} for name in MAPS}
        try:
            photo_ids, names, tags, split = read_dense(version.labels)
        except (OSError, SafetensorError):  # `audit` goes on reporting the file
            return {
                "patch_file": write(patch, {}),
                "snapshot": version.labels,
                "digest": version.labels,
            }
        paths = [self.paths.get(pk, pk) for pk in photo_ids]
        slots = rising_ids(paths, self.slot_of_path, len(self.maps["photos"]))
        concepts = self.concepts_after(names, version.note)
        ids = self.in_use
        labelled = [slot for slot, side in zip(slots, split, strict=True) if side]
        if not (self.scope and self.scope_concepts >= set(ids)):
            self.scope, self.scope_concepts = self.scope + 1, set(ids)
            patch["defaults"] = {self.scope << 24 | concept: NO for concept in ids}
        patch["photos"] = {slot: -abs(pk) for slot, pk in self.maps["photos"].items()}
        patch["photos"] |= dict(zip(slots, photo_ids, strict=True))
        patch["sides"] = dict(zip(slots, split, strict=True))
        patch["scopes"] = dict.fromkeys(slots, 0) | dict.fromkeys(labelled, self.scope)
        given = {slots[row] << 24 | ids[column] for row, column in tags}
        patch["cells"] = self.cells_after(given, set(slots), set(labelled), kind == "review")
        for name, held in self.maps.items():
            patch[name] = {key: new for key, new in patch[name].items() if new != held.get(key, 0)}
            held |= patch[name]
        if imported:
            said = {
                "photos": dict.fromkeys(slots, 1),
                "sides": dict(zip(slots, split, strict=True)),
                "scopes": dict.fromkeys(labelled, 1),
                "cells": {slots[row] << 24 | column: YES << 3 | BY_IMPORT for row, column in tags},
                "defaults": {1 << 24 | column: NO for column in range(len(names))},
            }
            imported.labels = write(said, dict(enumerate(map(record, names))))
        files = {"patch_file": write(patch, concepts), "snapshot": write(self.maps, self.concepts)}
        return files | {"digest": version.labels}

    def concepts_after(self, names, note):
        """Bring the concepts up to date, and return those that changed."""
        held = {self.concepts[each][0]: each for each in self.in_use}
        gone = sorted(held.keys() - set(names))
        synonyms = {}
        if gone and (named := re.fullmatch(r"(?:Renamed|Merged) .* (?:in)?to “(.*)”", note)):
            target = named[1]
            self.id_of_name[target] = min(held[name] for name in [*gone, target] if name in held)
            synonyms[target] = gone
        ids, patch = rising_ids(names, self.id_of_name, len(self.concepts)), {}
        for concept in set(self.in_use) - set(ids):
            is_restored = note.startswith("Restored")
            patch[concept] = None if is_restored else [*self.concepts[concept][:-1], True]
        for concept, name in zip(ids, names, strict=True):
            earlier = (self.concepts.get(concept) or record(name))[2]
            patch[concept] = record(name, sorted({*earlier, *synonyms.get(name, ())} - {name}))
        patch = {key: new for key, new in patch.items() if new != self.concepts.get(key, 0)}
        self.concepts |= patch
        self.in_use = ids
        return patch

    def cells_after(self, given, slots, labelled, is_personal):
        held, concepts = self.maps["cells"], set(self.in_use)
        source = BY_PERSON if is_personal else BY_IMPORT
        cells = {key: YES << 3 | source for key in given if held.get(key, 0) >> 3 != YES}
        for key, value in held.items():
            slot = key >> 24
            if slot in slots and slot not in labelled:
                cells[key] = 0
            elif (
                slot in slots
                and key & 0xFFFFFF in concepts
                and value >> 3 == YES
                and key not in given
            ):
                cells[key] = NO << 3 | source if is_personal else 0
        return cells


def record(name, synonyms=()):
    return [name, None, list(synonyms), [], None, False]


def rising_ids(names, known, next_id):
    """Give each name the id that it had, unless that would change the order, or else a new one."""
    ids = []
    for name in names:
        if name not in known or (ids and known[name] <= ids[-1]):
            known[name], next_id = next_id, next_id + 1
        ids.append(known[name])
    return ids


def read_dense(key):
    with safe_open(path_of(key), "numpy") as file:
        names = json.loads(file.metadata()["labelpond"])["header"]["concepts"]
        tags = np.argwhere(file.get_tensor("tags")).tolist()
        return file.get_tensor("photo_ids").tolist(), names, tags, file.get_tensor("split").tolist()


def write(maps, concepts):
    text = json.dumps(list(concepts.items())).encode()
    arrays = {"version": np.array([3]), "concepts": np.frombuffer(text, np.uint8)}
    for name, entries in maps.items():
        if keys := sorted(entries):
            arrays[f"{name}.keys"] = np.array(keys, np.int64)
            arrays[f"{name}.values"] = np.array([entries[key] for key in keys], MAPS[name])
    dtypes = {name: array.dtype.str for name, array in sorted(arrays.items())}
    content = save(arrays, {"labelpond": json.dumps({"header": None, "dtypes": dtypes})})
    path = path_of(sha256(content).hexdigest() + ".safetensors")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_name("draft").write_bytes(content)
    path.with_name("draft").replace(path)
    return path.name


def path_of(key):
    return settings.HOME / "content" / key[:2] / key


class Migration(migrations.Migration):
    dependencies = [("datasets", "0005_change_sets")]

    operations = [migrations.RunPython(convert, migrations.RunPython.noop)]
