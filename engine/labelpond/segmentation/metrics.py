"""How well a mask agrees with its reference."""

import numpy as np

from labelpond.measures import Metric

# The first four are the leaderboard's columns.
METRICS = {
    "dice": Metric("Dice", "Twice the overlap, over the sum of both volumes.", True, is_share=True),
    "hd95": Metric(
        "HD95 (mm)", "The larger of the two directed 95th percentiles of border distance.", False, 1
    ),
    "sensitivity": Metric(
        "Sensitivity", "The share of the reference that was found.", True, is_share=True
    ),
    "precision": Metric(
        "Precision", "The share of the mask that lies in the reference.", True, is_share=True
    ),
    "jaccard": Metric("Jaccard", "The overlap, over the union.", True, is_share=True),
    "specificity": Metric(
        "Specificity",
        "The share of the brain outside the reference that was left out.",
        True,
        is_share=True,
    ),
    "surface_distance": Metric(
        "Mean surface distance (mm)", "From each voxel of either border to the other.", False, 2
    ),
    "surface_dice": Metric(
        "Surface Dice",
        "The share of both borders within the tolerance of the other.",
        True,
        is_share=True,
    ),
    "volume_error": Metric(
        "Volume error (%)", "The difference in volume, as a percentage of the reference.", False, 1
    ),
    "false_positive_fraction": Metric(
        "False-positive fraction", "The volume marked in error, over the reference's.", False
    ),
    "false_negative_fraction": Metric(
        "False-negative fraction",
        "The share of the reference that was missed.",
        False,
        is_share=True,
    ),
    "total_correct_fraction": Metric(
        "Total correct fraction",
        "The paper's measure. As defined it equals sensitivity.",
        True,
        is_share=True,
    ),
    "lesion_dice": Metric(
        "Lesion-wise Dice",
        "BraTS 2023's mean over lesions, in which a missed or false one scores 0.",
        True,
        is_share=True,
    ),
    "lesion_hd95": Metric(
        "Lesion-wise HD95 (mm)",
        "BraTS 2023's mean over lesions, in which a missed or false one scores 374.",
        False,
        1,
    ),
    "lesions_found": Metric(
        "Lesions found", "The reference's lesions over 50 mm³ that the mask comes near.", True, 1
    ),
    "lesions_missed": Metric(
        "Lesions missed", "The reference's lesions over 50 mm³ that the mask misses.", False, 1
    ),
    "lesions_false": Metric(
        "False lesions", "Connected parts of the mask that come near no lesion.", False, 1
    ),
    "volume_ml": Metric("Volume (ml)", "The volume of the mask.", None, 1),
    "reference_ml": Metric("Reference (ml)", "The volume of the reference.", None, 1),
}
CONFIDENCE = Metric("Confidence", "The Dice to expect, judged without a reference.", True, 2)
LESION_WISE = ("lesion_dice", "lesion_hd95", "lesions_found", "lesions_missed", "lesions_false")


def overlap(mask: np.ndarray, reference: np.ndarray, brain: np.ndarray) -> dict[str, float | None]:
    """Return the overlap metrics of boolean arrays on one grid. Two empty masks agree perfectly.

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
        "precision": both / found if found else float(not true),
        "specificity": _share(_count(healthy & ~mask), _count(healthy)),
        "volume_error": _share(100 * abs(found - true), true),
        "false_positive_fraction": _share(found - both, true),
        "false_negative_fraction": _share(true - both, true),
        "total_correct_fraction": sensitivity,
    }


def missed() -> dict[str, float | None]:
    """Return the overlap of a case that failed.

    It earns nothing, even where an empty mask would.
    """
    zeros = {
        key: 0.0
        for key, metric in METRICS.items()
        if metric.higher_is_better and key not in LESION_WISE
    }
    fractions = {"false_positive_fraction": 1.0, "false_negative_fraction": 1.0}
    return {**zeros, **fractions, "volume_error": 100.0}


def _count(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
