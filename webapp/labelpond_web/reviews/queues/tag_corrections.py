"""The answers that reviewers' verdicts on photos give, merged with what has changed since."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from labelpond.annotation.labels import Answer
from labelpond_web.datasets.truth import PhotoTruth, Source
from labelpond_web.datasets.truth.answering import answering, widening
from labelpond_web.datasets.truth.cells import (
    answers_in,
    cell_keys,
    concepts_in,
    packed,
    sources_in,
)
from labelpond_web.datasets.truth.naming import RunConcepts
from labelpond_web.datasets.truth.sorted_map import SortedMap
from labelpond_web.datasets.truth.vocabulary import Vocabulary
from labelpond_web.reviews.models import Item, Order, Review, Verdict


@dataclass(frozen=True)
class TagCorrections:
    patch: PhotoTruth
    conflicts: np.ndarray  # keys of the cells that a person has answered otherwise since


def tag_corrections(
    review: Review, agreed: Mapping[Item, Sequence[Verdict]], truth: PhotoTruth
) -> TagCorrections:
    """Work out which tags change. A tag changes only if every reviewer of the photo says so."""
    base = review.base.photo_truth()
    concepts = RunConcepts(base.vocabulary, truth.vocabulary)
    slots = base.slots_of([item.photo_id or 0 for item in agreed]).tolist()
    earlier = {item.applied_id: item.applied for item in agreed if item.applied}
    patches = {pk: change.photo_patch().cells for pk, change in earlier.items()}
    cells, own, first_labelled = {}, set(), []
    for slot, (item, verdicts) in zip(slots, agreed.items(), strict=True):
        applied = patches.get(item.applied_id, SortedMap()).between(*cell_keys([slot, slot + 1], 0))
        standing = applied.keys[truth.cells.get(applied.keys) == applied.values]
        asked_before = truth.vocabulary.targets[concepts_in(standing)].tolist()
        own.update(cell_keys(slot, asked_before).tolist())
        for concept_id, value in _answers(review, item, verdicts, concepts, asked_before):
            cells[int(cell_keys(slot, concept_id))] = value
        if item.labelled is None and all(verdict.denied is None for verdict in verdicts):
            first_labelled.append(slot)

    vocabulary = truth.vocabulary.updated(concepts.now.new_records)
    stated = SortedMap.of(list(cells), np.array(list(cells.values()), np.uint8))
    now, then = truth.merged, base.renumbered(vocabulary.targets)
    answers, is_own = answers_in(stated.values), np.isin(stated.keys, list(own))
    is_change = (answers != now.answers_at(stated.keys)) & (
        (answers != then.answers_at(stated.keys)) | is_own
    )
    held = now.cells.get(stated.keys)
    is_later = (held != then.cells.get(stated.keys)) & (sources_in(held) > Source.IMPORT) & ~is_own
    is_conflict = is_change & is_later & (answers_in(held) >= Answer.NO)
    # Whoever lists a photo's tags may forget some, as with keywords.
    absent = np.full((1, vocabulary.next_id), Answer.UNKNOWN, np.int8)
    absent[0, [*base.vocabulary.ids, *concepts.now.new_records]] = Answer.ABSENT
    changed = stated.where(is_change & ~is_conflict)
    patch = replace(
        widening(truth, np.array(first_labelled, np.int64), absent, 0),
        cells=answering(replace(truth, vocabulary=vocabulary), changed),
        vocabulary=Vocabulary(concepts.now.new_records),
    )
    return TagCorrections(patch.differing_from(truth), stated.keys[is_conflict])


def _ids(concepts: RunConcepts, titles: Iterable[str], makes: bool = False) -> set[int]:
    """Return the titles' concept ids, without those dropped since the review began."""
    found = [
        concepts.now.find_or_make(title)
        if makes and concepts.is_new(title)
        else concepts.find(title)
        for title in sorted(titles)
    ]
    return {each for each in found if each is not None}


def _answers(
    review: Review,
    item: Item,
    verdicts: Sequence[Verdict],
    concepts: RunConcepts,
    asked_before: Sequence[int],
) -> Iterator[tuple[int, int]]:
    """Yield each concept on which the verdicts differ from the labels, with its packed answer."""
    tags = [set(verdict.tags) for verdict in verdicts]
    shown = {*item.proposed, *item.presumed}
    denials = (shown if verdict.denied is None else set(verdict.denied) for verdict in verdicts)
    denied = set.intersection(*denials) - set.union(*tags)
    yes = _ids(concepts, set.intersection(*tags), makes=True)
    labelled = _ids(concepts, item.labelled or ())
    no = _ids(concepts, denied, makes=item.labelled is None).union(asked_before)
    no -= _ids(concepts, set.union(*tags))
    # A parent that is kept must outlive the child that implied it.
    parents = {above for each in no & labelled for above in concepts.now.vocabulary.ancestors(each)}
    yes -= labelled - parents - set(asked_before)
    proposed = _ids(concepts, set(item.proposed))
    is_prompted = item.labelled is None or any(each.denied is not None for each in verdicts)
    is_chosen_by_model = item.labelled is None and review.order != Order.RANDOM
    for answer, ids in ((Answer.NO, no), (Answer.YES, yes)):
        for concept_id in ids:
            source = Source.TAUGHT if is_chosen_by_model else Source.PERSON
            if is_prompted and concept_id in proposed:
                source = Source.ACCEPTED if answer == Answer.YES else Source.TAUGHT
            yield concept_id, int(packed(answer, source))
