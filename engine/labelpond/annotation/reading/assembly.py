"""Joining label files into one set of labels and one split."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from labelpond.annotation.concepts import ConceptPath, ConceptTree
from labelpond.annotation.labels import Answer, Labels, Split, stated_answers
from labelpond.annotation.reading.matching import LabelSource
from labelpond.annotation.reading.paths import path_of
from labelpond.annotation.reading.sheet import Entry
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError, Problem
from labelpond.limits import limits

Entries = dict[int, list[Entry]]  # by the photo's row
DEFAULTS = (Answer.UNKNOWN, Answer.ABSENT, Answer.NO)  # the rows of `Labels.defaults`


@dataclass(frozen=True)
class AssembledLabels:
    labels: Labels
    stated_split: np.ndarray  # the split, but 0 for photos whose side the files do not give
    problems: list[Problem]
    notes: list[str]


def assemble(photos: Sequence[str], sources: Sequence[LabelSource]) -> AssembledLabels:
    """Join the sources into labels with a row for each photo, and a split if they state one."""
    parts, unlisted = _by_part(len(photos), sources)
    train, test, notes = parts["train"], parts["test"], []
    sided = [*train, *test, *parts["validation"]]
    if validation := parts["validation"]:
        notes.append(f"Validation photos join the {'training' if test else 'test'} set.")
        untested = [(row, own) for row, own in validation.items() if row not in test]
        _merge(train if test else test, untested)
    # A table that lists every photo, beside one that picks the test photos, is no conflict.
    _merge(train, ((row, own) for row, own in parts[None].items() if row not in test))
    shared = sorted(train.keys() & test.keys())
    if shared and len(shared) == len(test):
        raise InputError("Every test photo is also a training photo. Keep the two sets apart.")
    reason = "Listed for both training and testing; it is used for training only."
    problems = [Problem(photos[row], reason) for row in shared]
    test = {row: own for row, own in test.items() if row not in train}
    labels = _labels(sources, train, test, unlisted)
    stated_split = np.zeros_like(labels.split)
    stated_split[sided] = labels.split[sided]
    return AssembledLabels(labels, stated_split, problems, notes)


def _by_part(
    count: int, sources: Sequence[LabelSource]
) -> tuple[dict[str | None, Entries], np.ndarray]:
    """Sort the entries that answer anything, and find each photo's answer for unlisted concepts."""
    parts: dict[str | None, Entries] = {"train": {}, "validation": {}, "test": {}, None: {}}
    unlisted = [Answer.UNKNOWN] * count
    for source in sources:
        # Where a photo has a row for each tag, one of them may give the part for all.
        stated = {row: entry.part for row, entry in source.matched.entries if entry.part}
        for row, entry in source.matched.entries:
            part = entry.part or stated.get(row, source.part)
            if source.part == "test" and part == "train":
                continue  # nothing in a test table is ever trained on
            answer = entry.unlisted or source.matched.sheet.unlisted
            if entry.tags or entry.answers or entry.part or answer != Answer.UNKNOWN:
                part = "test" if source.part == "test" else part
                parts[part].setdefault(row, []).append(entry)
                unlisted[row] = max(unlisted[row], answer)
    return parts, np.array(unlisted, np.int32)


def _merge(entries: Entries, more: Iterable[tuple[int, list[Entry]]]) -> None:
    for row, own in more:
        entries.setdefault(row, []).extend(own)


def _labels(
    sources: Sequence[LabelSource], train: Entries, test: Entries, unlisted: np.ndarray
) -> Labels:
    """Build the labels from the entries.

    Training concepts come first, and their spelling and order owe nothing to the test set.
    """
    training_uses = _uses(train, [source for source in sources if source.part in ("train", None)])
    test_uses = _uses(test, sources)
    tags = training_uses.keys() | test_uses.keys()
    tree = ConceptTree.of_paths(chain(_spellings(training_uses), _spellings(test_uses)))
    limits().check("concepts", len(tree), f"The labels hold {len(tree):,} different tags")
    columns = {tag: tree.at(path_of(tag)) for tag in tags}
    split = np.zeros(len(unlisted), np.uint8)
    split[list(train)], split[list(test)] = Split.TRAIN, Split.TEST
    numbers = chain.from_iterable(
        (row, columns[tag], answer)
        for row, entries in chain(train.items(), test.items())
        for tag, answer in _answers(entries)
    )
    cells = np.fromiter(numbers, np.int32).reshape(-1, 3)
    cells = cells[np.argsort(cells[:, 2], kind="stable")]  # so that a yes outranks a no
    stated = stated_answers(cells[:, 0], cells[:, 1], cells[:, 2], (len(split), len(tree)))
    defaults = np.repeat(np.array(DEFAULTS, np.int8)[:, None], len(tree), axis=1)
    return Labels(tree, stated, split, defaults, np.searchsorted(DEFAULTS, unlisted))


def _answers(entries: Iterable[Entry]) -> Iterator[tuple[str, Answer]]:
    for entry in entries:
        yield from ((tag, Answer.YES) for tag in entry.tags)
        yield from entry.answers


def _uses(entries: Entries, sources: Sequence[LabelSource]) -> Counter[str]:
    uses = Counter(tag for tag, _ in _answers(chain.from_iterable(entries.values())))
    uses.update(concept for source in sources for concept in source.matched.sheet.concepts)
    return uses


def _spellings(uses: Counter[str]) -> list[ConceptPath]:
    """List each concept, ending in its commonest spelling, in alphabetical order."""
    names: dict[ConceptPath, Counter[str]] = defaultdict(Counter)
    for tag, count in uses.items():
        path = path_of(tag)
        key = tuple(map(folded, path))
        for depth, name in enumerate(path, start=1):
            names[key[:depth]][name] += count
    return [(*key[:-1], _commonest(own)) for key, own in sorted(names.items())]


def _commonest(uses: Counter[str]) -> str:
    """Return the commonest spelling. In a tie, plain letters and lower case win."""
    return max(uses, key=lambda name: (not name.endswith("."), uses[name], name.isascii(), name))
