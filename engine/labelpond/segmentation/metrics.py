"""How well a mask agrees with its reference."""

import numpy as np

from labelpond.measures import Metric

METRICS = {
    "dice": Metric("Dice", "Twice the overlap, over the sum of both volumes.", True),
    "jaccard": Metric("Jaccard", "The overlap, over the union.", True),
    "sensitivity": Metric("Sensitivity", "The share of the reference that was found.", True),
    "specificity": Metric(
        "Specificity", "The share of the brain outside the reference that was left out.", True
    ),
    "volume_error": Metric(
        "Volume error (%)", "The difference in volume, as a percentage of the reference.", False, 1
    ),
    "total_correct_fraction": Metric(
        "Total correct fraction", "The paper's measure. As defined it equals sensitivity.", True
    ),
    "volume_ml": Metric("Volume (ml)", "The volume of the mask.", None, 1),
    "reference_ml": Metric("Reference (ml)", "The volume of the reference.", None, 1),
}


def overlap(mask: np.ndarray, reference: np.ndarray, brain: np.ndarray) -> dict[str, float | None]:
    """The accuracy metrics of boolean arrays on one grid. Two empty masks agree perfectly.

    Specificity is counted inside `brain`, since air would hold it near 1. Shares of an empty
    reference are None.
    """
    found, true, both = _count(mask), _count(reference), _count(mask & reference)
    healthy = brain & ~reference
    sensitivity = _share(both, true)
    return {
        "dice": 2 * both / (found + true) if found + true else 1.0,
        "jaccard": both / (found + true - both) if found + true else 1.0,
        "sensitivity": sensitivity,
        "specificity": _share(_count(healthy & ~mask), _count(healthy)),
        "volume_error": _share(100 * abs(found - true), true),
        "total_correct_fraction": sensitivity,
    }


def missed() -> dict[str, float | None]:
    """The accuracy of a case that failed. It earns nothing, even where an empty mask would."""
    zeros = {key: 0.0 for key, metric in METRICS.items() if metric.higher_is_better}
    return {**zeros, "volume_error": 100.0}


def volume_ml(mask: np.ndarray, voxel_ml: float | None) -> float | None:
    return None if voxel_ml is None else _count(mask) * voxel_ml


def _count(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
