"""A run's difference from a baseline, and how sure it is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

ALPHA = 0.05

Key = TypeVar("Key")


@dataclass(frozen=True)
class Difference:
    """The run minus the baseline. What too few items leave unknown is None."""

    estimate: float | None
    items: int  # the photos or cases behind it
    low: float | None = None  # of the 95% interval, which is for this pair alone
    high: float | None = None
    p: float | None = None  # two-sided
    corrected_p: float | None = None  # for all the runs that were compared with the baseline

    @property
    def is_real(self) -> bool:
        return self.corrected_p is not None and self.corrected_p < ALPHA

    def reversed(self) -> "Difference":
        """Return the baseline minus the run."""
        estimate, low, high = (value and -value for value in (self.estimate, self.high, self.low))
        return replace(self, estimate=estimate, low=low, high=high)


def corrected(differences: Mapping[Key, Difference]) -> dict[Key, Difference]:
    """Correct the p-values by Holm's method, which holds however the tests depend on each other."""
    tested = {key: each.p for key, each in differences.items() if each.p is not None}
    result, highest = dict(differences), 0.0
    for rank, key in enumerate(sorted(tested, key=tested.__getitem__)):
        highest = min(1.0, max(highest, tested[key] * (len(tested) - rank)))
        result[key] = replace(result[key], corrected_p=highest)
    return result


def least_p(differing: int) -> float:
    """Return the chance that this many items all favour one run by luck, which bounds p."""
    return min(1.0, 2.0 ** (1 - differing))
