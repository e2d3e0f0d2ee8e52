"""Adding, renaming, merging, nesting and dropping concepts. None of it rewrites an answer.

Concepts are named by their titles, or by names that they once had.
"""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.annotation.spelling import folded
from labelpond.errors import InputError
from labelpond_web.datasets import changes
from labelpond_web.datasets.models import ChangeKind, ChangeSet, Dataset
from labelpond_web.datasets.truth import PhotoTruth
from labelpond_web.datasets.truth.naming import ConceptFinder, checked_name
from labelpond_web.datasets.truth.vocabulary import Records, Vocabulary, other_names

MOST_SYNONYMS = 100


@transaction.atomic
def add(dataset: Dataset, user: User, name: str, parent: str = "") -> int:
    """Give the id of the concept of this name. If there is none, add it to the draft."""
    vocabulary, name = changes.photo_truth(dataset).vocabulary, checked_name(name)
    finder = ConceptFinder(vocabulary)
    if parent:
        concept_id = finder.child(_ids(vocabulary, [parent])[0], name)
    else:
        concept_id = finder.find_or_make(name)
    patch = PhotoTruth(vocabulary=Vocabulary(finder.new_records))
    changes.commit(dataset, user, ChangeKind.CONCEPTS, f"Added “{name}”", patch, is_draft=True)
    return concept_id


@transaction.atomic
def rename(dataset: Dataset, user: User, names: Sequence[str], new_name: str) -> ChangeSet:
    """Give concepts one name, which merges them. Their old names stay as synonyms."""
    vocabulary, new_name = changes.photo_truth(dataset).vocabulary, checked_name(new_name)
    ids = _ids(vocabulary, names)
    parents = {vocabulary.parent(each) for each in ids}
    ids += [
        each
        for each in vocabulary.ids_named(new_name)
        if each not in ids and each in vocabulary.ids and vocabulary.parent(each) in parents
        if folded(vocabulary[each].name) == folded(new_name)
    ]
    kept = _survivor(vocabulary, ids, new_name)
    records = {each: vocabulary[each]._replace(merged_into=kept) for each in ids}
    synonyms = other_names([*vocabulary[kept].synonyms, vocabulary[kept].name], new_name)
    records[kept] = vocabulary[kept]._replace(name=new_name, synonyms=synonyms)
    verb = "Merged {} into “{}”" if len(ids) > 1 else "Renamed {} to “{}”"
    return _commit(dataset, user, verb.format(_listed(names), new_name), records)


@transaction.atomic
def nest(dataset: Dataset, user: User, names: Sequence[str], parent: str) -> ChangeSet:
    """Place concepts under a parent, which is made if it is new, or at the top if it is empty."""
    vocabulary = changes.photo_truth(dataset).vocabulary
    finder, ids = ConceptFinder(vocabulary), _ids(vocabulary, names)
    parent_id = finder.find_or_make(parent) if parent.strip() else None
    records = dict(finder.new_records)
    for each in ids:
        if (record := vocabulary[each]).parent != parent_id:
            former = (*record.former_parents, record.parent)
            records[each] = record._replace(parent=parent_id, former_parents=former)
    place = "at the top" if parent_id is None else f"under “{checked_name(parent)}”"
    return _commit(dataset, user, f"Placed {_listed(names)} {place}", records)


@transaction.atomic
def set_synonyms(
    dataset: Dataset, user: User, names: Sequence[str], synonyms: Sequence[str]
) -> ChangeSet:
    """Say under which other names later imports may bring a concept."""
    vocabulary = changes.photo_truth(dataset).vocabulary
    concept_id, *others = _ids(vocabulary, names)
    if others:
        raise InputError("Select one concept to give synonyms to.")
    record = vocabulary[concept_id]
    synonyms = other_names((checked_name(each) for each in synonyms if each.strip()), record.name)
    if len(synonyms) > MOST_SYNONYMS:
        raise InputError(f"A concept may have at most {MOST_SYNONYMS} synonyms.")
    finder = ConceptFinder(vocabulary)
    for synonym in set(synonyms).difference(record.synonyms):
        if finder.find(synonym) not in (None, concept_id):
            raise InputError(f"“{synonym}” is another concept's name. Merge the two instead.")
    records = {concept_id: record._replace(synonyms=synonyms)}
    return _commit(dataset, user, f"Changed the synonyms of “{record.name}”", records)


@transaction.atomic
def drop(dataset: Dataset, user: User, names: Sequence[str]) -> ChangeSet:
    """Drop concepts. Their children move up a level, and later imports do not bring them back."""
    vocabulary = changes.photo_truth(dataset).vocabulary
    records = {each: vocabulary[each]._replace(is_dropped=True) for each in _ids(vocabulary, names)}
    return _commit(dataset, user, f"Dropped {_listed(names)}", records)


def _ids(vocabulary: Vocabulary, names: Sequence[str]) -> list[int]:
    if not names:
        raise InputError("Select at least one concept.")
    finder, ids = ConceptFinder(vocabulary), []
    for name in names:
        if (concept_id := finder.find(name)) is None:
            raise InputError(f"There is no concept “{name}”.")
        ids.append(concept_id)
    return list(dict.fromkeys(ids))


def _survivor(vocabulary: Vocabulary, ids: Sequence[int], name: str) -> int:
    """Choose the concept that the others are merged into, and whose place in the tree stays."""

    def rank(concept_id: int) -> tuple[bool, bool, bool]:
        above = vocabulary.ancestors(concept_id)
        is_named_so = folded(vocabulary[concept_id].name) == folded(name)
        return set(above).isdisjoint(ids), is_named_so, bool(above)

    return max(ids, key=rank)


def _listed(names: Sequence[str]) -> str:
    return f"{len(names):,} concepts" if len(names) > 4 else ", ".join(f"“{n}”" for n in names)


def _commit(dataset: Dataset, user: User, note: str, records: Records) -> ChangeSet:
    patch = PhotoTruth(vocabulary=Vocabulary(records))
    if (change := changes.commit(dataset, user, ChangeKind.CONCEPTS, note, patch)) is None:
        raise InputError("That would change nothing.")
    return change
