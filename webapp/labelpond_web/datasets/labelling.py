"""What people say about a dataset's photos."""

from collections.abc import Mapping

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from numpy.typing import ArrayLike

from labelpond.annotation.labels import Answer
from labelpond.errors import InputError
from labelpond_web.datasets import changes
from labelpond_web.datasets.models import ChangeKind, ChangeSet, Dataset
from labelpond_web.datasets.truth import PhotoTruth, Source
from labelpond_web.datasets.truth.answering import answering
from labelpond_web.datasets.truth.cells import cell_keys, packed
from labelpond_web.datasets.truth.sorted_map import SortedMap
from labelpond_web.ui.tags import counted


@transaction.atomic
def answer(
    dataset: Dataset,
    user: User,
    concept_id: int,
    answers: Mapping[int, Answer],
    source: Source | Mapping[int, Source] = Source.PERSON,
) -> ChangeSet | None:
    """Add a person's answers for one concept to the draft, each by its photo's id.

    Photos that have left the dataset meanwhile are passed over. None means that nothing changed.
    """
    truth = changes.photo_truth(dataset)
    if not truth.vocabulary.is_in_use(concept_id):
        raise InputError("This concept has been dropped.")
    concept_id = int(truth.vocabulary.targets[concept_id])
    sources = [source[pk] for pk in answers] if isinstance(source, Mapping) else source
    slots, values = truth.slots_of(list(answers)), packed(list(answers.values()), sources)
    cells = SortedMap.of(cell_keys(slots[slots >= 0], concept_id), values[slots >= 0])
    note = f"Answered “{truth.vocabulary[concept_id].name}” for {_photos(len(cells))}"
    patch = PhotoTruth(cells=answering(truth, cells))
    return changes.commit(dataset, user, ChangeKind.ANSWERS, note, patch, is_draft=True)


@transaction.atomic
def remove_photos(dataset: Dataset, user: User, photo_ids: ArrayLike) -> ChangeSet:
    """Make a version without these photos. Earlier versions keep them, so it can be undone."""
    truth = changes.photo_truth(dataset)
    slots = np.unique(truth.slots_of(photo_ids))
    slots = slots[slots >= 0]
    if len(slots) == np.count_nonzero(truth.photos.values > 0):
        raise InputError("That would leave no photo. Delete the dataset instead.")
    patch = PhotoTruth(photos=SortedMap(slots, -truth.photos.get(slots)))
    change = changes.commit(
        dataset, user, ChangeKind.REMOVAL, f"Removed {_photos(len(slots))}", patch
    )
    if change is None:
        raise InputError("The dataset does not hold these photos.")
    return change


def _photos(count: int) -> str:
    return counted(count, "photos")
