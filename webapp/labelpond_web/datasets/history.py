"""What each change set did to one photo or case."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from labelpond.annotation.labels import Answer, Split
from labelpond_web.datasets.models import Case, ChangeSet, Dataset, Photo
from labelpond_web.datasets.truth import PhotoTruth, Source
from labelpond_web.datasets.truth.cells import answers_in, cell_keys, concepts_in, sources_in
from labelpond_web.datasets.truth.effects import Badge
from labelpond_web.datasets.truth.vocabulary import Vocabulary
from labelpond_web.datasets.undoing import UndoneChanges

MOST_EVENTS = 50


@dataclass(frozen=True)
class Event:
    change: ChangeSet
    badges: list[Badge]
    is_undone: bool


def photo_history(photo: Photo) -> list[Event]:
    """List the latest changes to a photo, the newest first."""
    dataset = photo.dataset
    truth, undone = dataset.photo_truth(), UndoneChanges(dataset)
    events = []
    for slot in truth.photos.keys[abs(truth.photos.values) == photo.pk].tolist():
        for change in _perhaps_touching(dataset, slot):
            if badges := list(_photo_badges(change.photo_patch(), slot, truth.vocabulary)):
                events.append(Event(change, badges, change.pk in undone))
            if len(events) == MOST_EVENTS:
                break
    return events


def case_history(case: Case) -> list[Event]:
    """List the latest changes to a case, or to earlier ones of its name, the newest first."""
    ids = set(case.dataset.cases.filter(name=case.name).values_list("pk", flat=True))
    undone, events, held = UndoneChanges(case.dataset), [], set[int]()
    for change in case.dataset.changes.select_related("created_by"):
        badges = []
        for pk, mask in change.masks:
            if pk in ids:
                badges.append(_case_badge(mask, is_new=pk not in held))
                held = held - {pk} if mask is None else held | {pk}
        if badges:
            events.append(Event(change, badges, change.pk in undone))
    return events[::-1][:MOST_EVENTS]


def _perhaps_touching(dataset: Dataset, slot: int) -> Iterator[ChangeSet]:
    """A patch in a file has no list of its slots, but is searched without being read whole."""
    wanted = np.array(slot, "<u4").tobytes()
    for pk, slots, file in dataset.changes.reverse().values_list("pk", "slots", "patch_file"):
        if file or wanted in bytes(slots):
            yield dataset.changes.select_related("created_by").get(pk=pk)


def _photo_badges(patch: PhotoTruth, slot: int, vocabulary: Vocabulary) -> Iterator[Badge]:
    for photo_id in patch.photos.between(slot, slot + 1).values:
        yield ("added", "accent") if photo_id > 0 else ("removed", "error")
    for side in patch.sides.between(slot, slot + 1).values:
        if side:
            yield Split(side).name.lower(), "accent"
    cells = patch.cells.between(*cell_keys([slot, slot + 1], 0))
    for concept_id, value in zip(concepts_in(cells.keys).tolist(), cells.values, strict=True):
        if vocabulary.records[concept_id]:
            title = vocabulary.title(concept_id)
            how = ", as a run proposed" if sources_in(value) == Source.ACCEPTED else ""
            if answers_in(value) == Answer.YES:
                yield f"+ {title}{how}", "good"
            elif answers_in(value) == Answer.UNKNOWN:
                yield f"{title}?", ""
            else:
                yield f"− {title}{how}", "error"
    if not len(cells) and len(patch.scopes.between(slot, slot + 1)):
        yield "answers for the other concepts", ""


def _case_badge(mask: str | None, is_new: bool) -> Badge:
    if mask is None:
        return "removed", "error"
    if is_new:
        return "added, with a mask" if mask else "added", "accent"
    return ("new mask", "good") if mask else ("mask removed", "error")
