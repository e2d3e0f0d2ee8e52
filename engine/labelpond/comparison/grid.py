"""The runs of a sweep: every combination of some presets and some values of their settings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from labelpond.errors import InputError, Problem
from labelpond.parameters import Component
from labelpond.registry import Registry
from labelpond.settings import list_settings, override

MOST_RUNS = 200


@dataclass(frozen=True)
class Combination:
    preset: str
    changes: dict[str, str]  # only the settings that this preset has
    method: Any


def expand(
    registry: Registry[Any], presets: Sequence[str], values: Mapping[str, Sequence[str]]
) -> tuple[list[Combination], list[Problem]]:
    """Return the distinct methods, and the combinations that are not valid.

    A setting is passed over where a preset lacks it. A preset or value that no valid combination
    uses is a mistake, and raises InputError.
    """
    values = {key: texts for key, texts in values.items() if texts}
    size = len(presets) * math.prod(map(len, values.values()))
    if not 0 < size <= MOST_RUNS:
        raise InputError(f"A sweep has 1 to {MOST_RUNS} combinations, and this one has {size:,}.")
    valid, invalid = [], []
    for preset, *texts in product(presets, *values.values()):
        base, chosen = registry[preset], dict(zip(values, texts, strict=True))
        try:
            valid.append(Combination(preset, *_apply(base, chosen)))
        except InputError as error:
            invalid.append(({("preset", preset), *chosen.items()}, _problem(preset, chosen, error)))
    used = {pair for each in valid for pair in [("preset", each.preset), *each.changes.items()]}
    for key, texts_of_key in {**values, "preset": presets}.items():
        for pair in ((key, text) for text in texts_of_key if (key, text) not in used):
            reasons = (problem.reason for pairs, problem in invalid if pair in pairs)
            raise InputError(next(reasons, f"No chosen preset has the setting {key!r}."))
    distinct: dict[str, Combination] = {}
    for each in valid:
        distinct.setdefault(repr(registry.dump(each.method)), each)
    return list(distinct.values()), [problem for _, problem in invalid]


def _apply(base: Component, chosen: Mapping[str, str]) -> tuple[dict[str, str], Component]:
    """Return the settings that apply to `base`, and the method that they make.

    Outer settings go first, since a choice of part decides which inner ones there are.
    """
    changes: dict[str, str] = {}
    method = base
    for depth in sorted({key.count(".") for key in chosen}):
        known = {setting.key for setting in list_settings(method)}
        changes |= {k: text for k, text in chosen.items() if k in known and k.count(".") == depth}
        method = override(base, changes)
    return changes, method


def _problem(preset: str, chosen: Mapping[str, str], error: InputError) -> Problem:
    return Problem(" ".join([preset, *(f"{k}={text}" for k, text in chosen.items())]), str(error))
