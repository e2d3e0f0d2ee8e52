"""What a patch does to a dataset, in the words and numbers that a page shows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from labelpond.annotation.labels import Answer, Split
from labelpond_web.datasets.truth.cells import cell_keys, concepts_in, slots_in
from labelpond_web.datasets.truth.photos import PhotoTruth
from labelpond_web.datasets.truth.sorted_map import distinct
from labelpond_web.datasets.truth.vocabulary import Vocabulary

MOST_EXAMPLES = 24
MOST_NAMED = 20
NO_CONFLICTS = np.zeros(0, np.int64)

Badge = tuple[str, str]  # text, and a class of `.badge`


@dataclass(frozen=True)
class Example:
    photo_id: int
    badges: list[Badge]


@dataclass(frozen=True)
class Effects:
    counts: list[tuple[str, int]]  # none of which is 0
    concepts: list[str]  # sentences
    examples: list[Example]  # photos that were there already, and change
    conflicts: list[Example]  # photos on which a person's answer stays


def effects_of(
    before: PhotoTruth, patch: PhotoTruth, kept: np.ndarray = NO_CONFLICTS, has_sides: bool = True
) -> Effects:
    """`kept` has the keys of the cells that the change would have set, but for a person.

    Without `has_sides`, the newly labelled photos have yet to be split into train and test.
    """
    after = before.updated(patch)
    vocabulary, old_ids = after.vocabulary, before.photos.get(patch.photos.keys)
    stays = before.photos.get(after.photos.keys) > 0
    stays &= after.photos.values > 0

    concept_ids = vocabulary.targets[concepts_in(patch.cells.keys)]
    keys = distinct(cell_keys(slots_in(patch.cells.keys), concept_ids))
    keys = keys[stays[slots_in(keys)] & (vocabulary.columns[concepts_in(keys)] >= 0)]
    old, new = before.renumbered(vocabulary.targets).answers_at(keys), after.merged.answers_at(keys)
    keys, old, new = (each[old != new] for each in (keys, old, new))
    known = len(before.split)
    moved = np.flatnonzero(stays[:known] & (before.split != after.split[:known]))
    removed = patch.photos.keys[(old_ids > 0) & (patch.photos.values < 0)]

    counts = {
        "Photos added": ((old_ids <= 0) & (patch.photos.values > 0)).sum(),
        "Photos removed": len(removed),
        "Files replaced": ((old_ids > 0) & (patch.photos.values > 0)).sum(),
        "Photos whose tags change": len(distinct(slots_in(keys))),
        "Tags added": (new == Answer.YES).sum(),
        "Tags removed": (old == Answer.YES).sum(),
        "Other answers": ((old != Answer.YES) & (new != Answer.YES)).sum(),
        "Photos that change sides": len(moved),
        "People’s answers kept": len(kept),
    }
    examples = []
    for slot in distinct(slots_in(keys), moved, removed)[:MOST_EXAMPLES]:
        own = slots_in(keys) == slot
        badges = list(map(_badge, _titles(vocabulary, keys[own]), old[own], new[own]))
        if slot in moved:
            side = Split(after.split[slot])
            is_settled = has_sides or side == Split.UNLABELLED
            badges.append((f"now {side.name.lower() if is_settled else 'labelled'}", "accent"))
        if slot in removed:
            badges.append(("removed", "error"))
        examples.append(Example(abs(int(before.photos.values[slot])), badges))
    return Effects(
        [(what, int(count)) for what, count in counts.items() if count],
        list(_concept_changes(before.vocabulary, patch.vocabulary)),
        examples,
        list(_conflicts(before, kept)),
    )


def _titles(vocabulary: Vocabulary, keys: np.ndarray) -> list[str]:
    return [vocabulary.title(each) for each in concepts_in(keys).tolist()]


def _badge(title: str, old: int, new: int) -> Badge:
    if new == Answer.YES:
        return f"+ {title}", "good"
    if old == Answer.YES:
        return f"− {title}", "error"
    return (f"not {title}" if new == Answer.NO else f"{title}?"), ""


def _conflicts(truth: PhotoTruth, kept: np.ndarray) -> Iterator[Example]:
    for slot in distinct(slots_in(kept))[:MOST_EXAMPLES]:
        keys = kept[slots_in(kept) == slot]
        answers = zip(_titles(truth.vocabulary, keys), truth.merged.answers_at(keys), strict=True)
        texts = [title if answer == Answer.YES else f"not {title}" for title, answer in answers]
        yield Example(abs(int(truth.photos.values[slot])), [(text, "warning") for text in texts])


def _concept_changes(before: Vocabulary, patch: Vocabulary) -> Iterator[str]:
    after = before.updated(patch.records)
    names: dict[str, list[str]] = {"New concepts": [], "Concepts that go": [], "Changed": []}
    for key in patch.records:
        was_own, is_own = (
            each.is_in_use(key) and key not in each.merged for each in (before, after)
        )
        if is_own and not was_own:
            names["New concepts"].append(after.title(key))
        elif was_own and not is_own:
            names["Concepts that go"].append(before.title(key))
        elif is_own:
            old, new = (" › ".join(each.tree.path(each.columns[key])) for each in (before, after))
            names["Changed"].append(f"the synonyms of {new}" if old == new else f"{old} to {new}")
    for heading, own in names.items():
        if own:
            more = f" and {len(own) - MOST_NAMED:,} more" if len(own) > MOST_NAMED else ""
            yield f"{heading}: {', '.join(own[:MOST_NAMED])}{more}."
