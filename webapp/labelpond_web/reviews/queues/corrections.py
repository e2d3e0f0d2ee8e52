"""Turning what a review's reviewers agree on into a new version of the labels or masks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError
from labelpond_web.datasets.labels import PhotoLabels
from labelpond_web.datasets.models import Dataset, Kind, Version
from labelpond_web.datasets.services import add_photo_version
from labelpond_web.reviews.models import Decision, Review
from labelpond_web.reviews.queues.findings import ReviewResults
from labelpond_web.viewer.services import replace_masks


@dataclass(frozen=True)
class TagChange:
    photo_id: int
    added: set[str]
    removed: set[str]


def tag_changes(findings: ReviewResults) -> list[TagChange]:
    """A tag changes only if every reviewer of the photo says so."""
    changes = []
    for item, verdicts in findings.settled().items():
        chosen, before = [set(verdict.tags) for verdict in verdicts], set(item.labelled or ())
        added, removed = set.intersection(*chosen) - before, before - set.union(*chosen)
        # Labelling a photo for the first time also says which tags it lacks.
        is_change = not findings.is_disputed(item) if item.labelled is None else added or removed
        if item.photo_id and is_change:
            changes.append(TagChange(item.photo_id, added, removed))
    return changes


def mask_changes(findings: ReviewResults) -> dict[int, str]:
    """By case: the one edit that was accepted, or an accepted mask for a case that had none."""
    masks, results = {}, findings.review.run.cases.select_related("reference")
    by_id = results.defer("outcome_json").in_bulk()
    for item, verdicts in findings.settled().items():
        if not item.result_id or any(verdict.decision == Decision.REJECT for verdict in verdicts):
            continue
        accepting = [verdict for verdict in verdicts if verdict.decision == Decision.ACCEPT]
        edits = {verdict.edit.as_reference for verdict in accepting if verdict.edit}
        result = by_id[item.result_id]
        reference = result.reference
        if len(edits) == 1:
            masks[reference.case_id] = edits.pop()
        elif not edits and accepting == verdicts and result.mask and not reference.mask:
            masks[reference.case_id] = result.mask
    return masks


@transaction.atomic
def apply_corrections(review: Review, user: User) -> Version:
    dataset = Dataset.objects.select_for_update().get(pk=review.run.dataset_id)
    findings, note = ReviewResults(review), f"Corrections from the review “{review}”"
    if dataset.kind == Kind.SCANS:
        return replace_masks(dataset, mask_changes(findings), user, note)
    latest = dataset.versions.all()[0]
    corrected = _corrected(latest.photo_labels, tag_changes(findings))
    if _same(corrected.labels, latest.photo_labels.labels):
        raise InputError("The dataset already has these labels.")
    return add_photo_version(dataset, note, user, corrected)


def _corrected(known: PhotoLabels, changes: Sequence[TagChange]) -> PhotoLabels:
    """Photos that had no labels join the training set, so the test set stays the same photos."""
    labels = known.labels
    columns = {folded(name): column for column, name in enumerate(labels.concepts)}
    added = sorted(set[str]().union(*(change.added for change in changes)))
    new = {folded(name): name for name in added if folded(name) not in columns}
    concepts = (*labels.concepts, *new.values())
    columns |= {key: column for column, key in enumerate(new, len(labels.concepts))}
    tags, split = np.pad(labels.tags, ((0, 0), (0, len(new)))), labels.split.copy()
    rows = known.rows_of(np.array([change.photo_id for change in changes], np.int64))
    for row, change in zip(rows, changes, strict=True):
        if row >= 0:
            tags[row, [columns[k] for k in map(folded, change.removed) if k in columns]] = False
            tags[row, [columns[k] for k in map(folded, change.added)]] = True
            split[row] = split[row] or Split.TRAIN
    return PhotoLabels(known.photo_ids, Labels.from_tags(concepts, tags, split))


def _same(a: Labels, b: Labels) -> bool:
    return np.array_equal(a.tags, b.tags) and np.array_equal(a.split, b.split)
