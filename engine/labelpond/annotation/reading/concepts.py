"""Renaming, merging and dropping concepts. Photos keep their place in the split."""

from collections.abc import Iterable, Mapping

import numpy as np

from labelpond.annotation.labels import Labels
from labelpond.annotation.reading.sheet import folded, tidied
from labelpond.errors import InputError


def rename_concepts(labels: Labels, names: Mapping[str, str]) -> Labels:
    """Concepts that end up with one name, letter case aside, are merged."""
    _check_known(labels, names)
    if not all(map(tidied, names.values())):
        raise InputError("A concept needs a name.")
    renamed = [tidied(names.get(concept, concept)) for concept in labels.concepts]
    spellings = {folded(name): name for name in (*renamed, *map(tidied, names.values()))}
    columns = {key: column for column, key in enumerate(spellings)}
    tags = np.zeros((len(labels.tags), len(columns)), bool)
    for old, name in enumerate(renamed):
        tags[:, columns[folded(name)]] |= labels.tags[:, old]
    return Labels(tuple(spellings.values()), tags, labels.split)


def merge_concepts(labels: Labels, concepts: Iterable[str], into: str) -> Labels:
    return rename_concepts(labels, dict.fromkeys(concepts, into))


def drop_concepts(labels: Labels, concepts: Iterable[str]) -> Labels:
    _check_known(labels, dropped := set(concepts))
    kept = [column for column, concept in enumerate(labels.concepts) if concept not in dropped]
    return Labels(tuple(labels.concepts[c] for c in kept), labels.tags[:, kept], labels.split)


def _check_known(labels: Labels, concepts: Iterable[str]) -> None:
    if unknown := set(concepts).difference(labels.concepts):
        raise InputError(f"There is no concept {min(unknown)!r}.")
