"""Joining label files into one matrix and one split."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.reading.matching import LabelSource
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError, Problem
from labelpond.limits import limits

Tagged = dict[int, list[str]]  # by the photo's row


def assemble(
    photos: Sequence[str], sources: Sequence[LabelSource]
) -> tuple[Labels, list[Problem], list[str]]:
    parts = _by_part(sources)
    train, test, notes = parts["train"], parts["test"], []
    if validation := parts["validation"]:
        notes.append(f"Validation photos join the {'training' if test else 'test'} set.")
        untested = [(row, tags) for row, tags in validation.items() if row not in test]
        _merge(train if test else test, untested)
    # A table that lists every photo, beside one that picks the test photos, is no conflict.
    _merge(train, ((row, tags) for row, tags in parts[None].items() if row not in test))
    shared = sorted(train.keys() & test.keys())
    if shared and len(shared) == len(test):
        raise InputError("Every test photo is also a training photo. Keep the two sets apart.")
    reason = "Listed for both training and testing; it is used for training only."
    problems = [Problem(photos[row], reason) for row in shared]
    test = {row: tags for row, tags in test.items() if row not in train}
    return _labels(len(photos), sources, train, test), problems, notes


def _by_part(sources: Sequence[LabelSource]) -> dict[str | None, Tagged]:
    parts: dict[str | None, Tagged] = {"train": {}, "validation": {}, "test": {}, None: {}}
    for source in sources:
        # Where a photo has a row for each tag, one of them may give the part for all.
        stated = {row: entry.part for row, entry in source.matched.entries if entry.part}
        for row, entry in source.matched.entries:
            part = entry.part or stated.get(row, source.part)
            if source.part == "test" and part == "train":
                continue  # nothing in a test table is ever trained on
            part = "test" if source.part == "test" else part
            parts[part].setdefault(row, []).extend(entry.tags)
    return parts


def _merge(tagged: Tagged, more: Iterable[tuple[int, list[str]]]) -> None:
    for row, tags in more:
        tagged.setdefault(row, []).extend(tags)


def _labels(count: int, sources: Sequence[LabelSource], train: Tagged, test: Tagged) -> Labels:
    """Training concepts come first, and their spelling and order owe nothing to the test set."""
    for_training = [source for source in sources if source.part in ("train", None)]
    names = _spellings(train, for_training)
    names |= {key: name for key, name in _spellings(test, sources).items() if key not in names}
    limits().check("concepts", len(names), f"The labels hold {len(names):,} different tags")
    columns = {key: column for column, key in enumerate(names)}
    tags, split = np.zeros((count, len(names)), bool), np.zeros(count, np.uint8)
    for part, tagged in ((Split.TRAIN, train), (Split.TEST, test)):
        split[list(tagged)] = part
        column_of = {tag: columns[folded(tag)] for tag in set().union(*tagged.values())}
        rows = [row for row, own in tagged.items() for _ in own]
        tags[rows, [column_of[tag] for own in tagged.values() for tag in own]] = True
    return Labels.from_tags(tuple(names.values()), tags, split)


def _spellings(tagged: Tagged, sources: Sequence[LabelSource]) -> dict[str, str]:
    """Each concept's commonest spelling (in a tie, lower case), in alphabetical order."""
    uses = Counter(tag for tags in tagged.values() for tag in tags)
    uses.update(concept for source in sources for concept in source.matched.sheet.concepts)
    commonest_last = sorted(uses, key=lambda tag: (not tag.endswith("."), uses[tag], tag))
    return dict(sorted({folded(tag): tag for tag in commonest_last}.items()))
