"""Renaming, merging and dropping concepts. Photos keep their place in the split."""

from collections.abc import Iterable

import numpy as np

from labelpond.annotation.labels import Labels
from labelpond.annotation.spelling import check_tag_length, folded, tidied
from labelpond.errors import InputError


def merge_concepts(labels: Labels, concepts: Iterable[str], into: str) -> Labels:
    """Gives them one name, so a lone one is renamed. One that has that name joins them."""
    _check_known(labels, merged := set(concepts))
    if not (into := tidied(into)):
        raise InputError("Give the new name.")
    check_tag_length(into)
    names = [
        into if concept in merged or folded(concept) == folded(into) else concept
        for concept in labels.concepts
    ]
    columns = {name: column for column, name in enumerate(dict.fromkeys(names))}
    tags = np.zeros((len(labels.tags), len(columns)), bool)
    for old, name in enumerate(names):
        tags[:, columns[name]] |= labels.tags[:, old]
    return Labels.from_tags(tuple(columns), tags, labels.split)


def drop_concepts(labels: Labels, concepts: Iterable[str]) -> Labels:
    _check_known(labels, dropped := set(concepts))
    kept = [column for column, concept in enumerate(labels.concepts) if concept not in dropped]
    return Labels.from_tags(
        tuple(labels.concepts[c] for c in kept), labels.tags[:, kept], labels.split
    )


def _check_known(labels: Labels, concepts: Iterable[str]) -> None:
    if unknown := set(concepts).difference(labels.concepts):
        raise InputError(f"There is no concept “{min(unknown)}”.")
