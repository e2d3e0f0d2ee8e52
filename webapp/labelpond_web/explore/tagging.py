"""Tagging and untagging photos by a concept's name."""

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from labelpond.annotation.labels import Answer
from labelpond_web.datasets import changes, concepts, labelling
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.truth import Source
from labelpond_web.datasets.truth.naming import ConceptFinder
from labelpond_web.explore.alignment import places_in
from labelpond_web.explore.matching import column_named


@transaction.atomic
def answer_photos(
    dataset: Dataset, user: User, photo_ids: np.ndarray, name: str, answer: Answer, source: Source
) -> int:
    """Give these photos an answer in the draft, and count those whose answer is new.

    A yes may name a new concept. A photo that has the answer already keeps its source.
    """
    known = changes.photo_truth(dataset).photo_labels
    rows = places_in(known.photo_ids, photo_ids)
    rows = rows[rows >= 0]
    if answer == Answer.YES and ConceptFinder(known.vocabulary).find(name) is None:
        concept_id = concepts.add(dataset, user, name)
    else:
        column = column_named(known, name)
        concept_id = known.concept_ids[column]
        rows = rows[known.labels.take(rows).answers([column])[:, 0] != answer]
    answers = dict.fromkeys(known.photo_ids[rows].tolist(), answer)
    labelling.answer(dataset, user, concept_id, answers, source)
    return len(rows)
