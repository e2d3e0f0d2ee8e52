"""A few numbers that describe a case's scans, to notice one unlike those a model learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from labelpond.segmentation.methods.trained.view import WorkingCase

UNLIKE = "This case is unlike the model's training scans in {}."


@dataclass(frozen=True)
class Trait:
    name: str  # completes `UNLIKE`
    value: float
    tolerance: float  # how far beyond the training scans' range is still alike


def traits_of(view: WorkingCase) -> list[Trait]:
    """Describe a case, starting with its skull. No trait depends on the units of intensity."""
    scores = dict(
        zip(view.case.scans, view.scores[:, (view.cover > 0.5) & (view.depth > 0)], strict=True)
    )
    traits = [
        Trait(
            "whether the skull shows",
            float(next(iter(view.case.scans)) in view.case.with_skull),
            0.5,
        )
    ]
    for (name, score), intensity in zip(scores.items(), view.intensities, strict=True):
        thickness = np.log2(intensity.scan.spacing_mm.max())
        dark, bright = np.percentile(score, (5, 95))
        skew = (bright + dark) / (bright - dark or 1)
        traits += [
            Trait(f"the slice thickness of {name}", float(thickness), 1.1),
            Trait(f"the histogram of {name}", float(skew), 0.35),
        ]
    for one, other in combinations(scores, 2):
        correlation = np.corrcoef(scores[one].clip(-2, 2), scores[other].clip(-2, 2))[0, 1]
        traits.append(
            Trait(f"how {one} relates to {other}", float(np.nan_to_num(correlation)), 0.35)
        )
    return traits


def unlike(traits: Sequence[Trait], ranges: Sequence[Sequence[float]]) -> list[str]:
    """Name the traits that lie well outside their lowest and highest values in training."""
    return [
        trait.name
        for trait, (lowest, highest) in zip(traits, ranges, strict=False)
        if not lowest - trait.tolerance <= trait.value <= highest + trait.tolerance
    ]
