"""AP, AUC and EER against scikit-learn's AP and AUC, for 10,000 photos by 93 concepts.

CPU time. Scores are seeded noise plus the truth, with prevalences from 0.2% to 95%; rounding them
to one decimal makes nearly all of them tie.
"""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.harness import Check, cpu_seconds
from labelpond.annotation.metrics.ranking import ranking_metrics


def run() -> Iterator[Check]:
    random = np.random.default_rng(0)
    truth = random.random((10_000, 93)) < np.geomspace(0.002, 0.95, 93)
    scores = (truth + random.normal(size=truth.shape)).astype(np.float32)
    yield from _checks("distinct scores", scores, truth)
    yield from _checks("tied scores", scores.round(1), truth)


def _checks(case: str, scores: np.ndarray, truth: np.ndarray) -> Iterator[Check]:
    def labelpond() -> list[np.ndarray]:
        return list(ranking_metrics(scores, truth, ["ap", "auc", "eer"]).values())

    def scikit_learn() -> list[np.ndarray]:
        return [
            each(truth, scores, average=None) for each in (average_precision_score, roc_auc_score)
        ]

    ours, theirs = cpu_seconds(labelpond), cpu_seconds(scikit_learn)
    yield Check(
        f"AP, AUC and EER, {case}",
        f"{ours:.3f} s; scikit-learn {theirs:.3f} s: {theirs / ours:.1f} times faster",
        "3 times faster",
        3 * ours <= theirs,
    )
    gap = float(np.abs(np.subtract(labelpond()[:2], scikit_learn())).max())
    yield Check(f"Largest difference in AP or AUC, {case}", f"{gap:.0e}", "1e-9", gap <= 1e-9)
