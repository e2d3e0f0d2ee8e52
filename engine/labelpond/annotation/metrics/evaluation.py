"""A prediction against the truth."""

import math
from dataclasses import dataclass
from itertools import compress

import numpy as np

from labelpond.annotation.labels import Labels
from labelpond.annotation.metrics.catalogue import CONCEPT_METRICS, METRICS
from labelpond.annotation.metrics.decisions import Tally, ratio, top_tags
from labelpond.annotation.metrics.ranking import ranking_metrics
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.spelling import folded


@dataclass(frozen=True)
class Evaluation:
    """None is "not applicable", such as the AP of a concept that no test photo has."""

    overall: dict[str, float | None]  # by the keys of METRICS
    concepts: dict[str, dict[str, float | None]]  # by concept, then the keys of CONCEPT_METRICS
    covered: int  # the concepts in the means: known to the model, and on some test photo
    unseen: tuple[str, ...]  # on some test photo, but unknown to the model


def evaluate(prediction: Prediction, truth: Labels) -> Evaluation:
    """Rows are matched by position and concepts by name, whatever its letter case."""
    tags = tags_for(prediction.concepts, truth)
    tally = Tally.of(prediction.decided, tags)
    columns = {
        **ranking_metrics(prediction.scores, tags),
        "prevalence": ratio(tally.support, len(tags)),
        "support": tally.support,
        "precision": tally.precision,
        "recall": tally.recall,
        "f": tally.f,
    }
    covered = tally.support > 0
    means = _means(prediction, tags, columns, tally) if covered.any() else {}
    overall = {key: _number(means.get(key, math.nan)) for key in METRICS}
    concepts = {
        concept: {key: _number(columns[key][index].item()) for key in CONCEPT_METRICS}
        for index, concept in enumerate(prediction.concepts)
    }
    return Evaluation(overall, concepts, int(covered.sum()), _unseen(prediction.concepts, truth))


def tags_for(concepts: tuple[str, ...], labels: Labels) -> np.ndarray:
    """Photos by `concepts`. One that the labels do not name is on no photo."""
    if concepts == labels.concepts:
        return labels.tags
    if not labels.concepts:
        return np.zeros((len(labels.tags), len(concepts)), bool)
    columns = {folded(concept): column for column, concept in enumerate(labels.concepts)}
    wanted = np.array([columns.get(folded(concept), -1) for concept in concepts], int)
    tags = labels.tags.take(wanted, axis=1)
    tags[:, wanted < 0] = False
    return tags


def _unseen(concepts: tuple[str, ...], truth: Labels) -> tuple[str, ...]:
    known = set(map(folded, concepts))
    present = compress(truth.concepts, truth.tags.sum(axis=0))
    return tuple(concept for concept in present if folded(concept) not in known)


def _means(
    prediction: Prediction, tags: np.ndarray, columns: dict[str, np.ndarray], tally: Tally
) -> dict[str, float]:
    by_photo, five = Tally.of(prediction.decided.T, tags.T), top_tags(prediction.scores, 5)
    return {
        "map": _mean(columns["ap"]),
        "map_interpolated": _mean(columns["ap_interpolated"]),
        "auc": _mean(columns["auc"]),
        "eer": _mean(columns["eer"]),
        "precision": _mean_precision(tally),
        "recall": _mean(tally.recall),
        "f_macro": _mean(tally.f),
        "f_micro": tally.micro_f,
        "f_photo": _mean(ratio(2 * by_photo.hits, by_photo.given + by_photo.support)),
        **_top_five(Tally.of(five, tags)),
    }


def _top_five(tally: Tally) -> dict[str, float]:
    """The Corel-5k protocol."""
    precision, recall = _mean_precision(tally), _mean(tally.recall)
    return {
        "top5_precision": precision,
        "top5_recall": recall,
        "top5_f1": 2 * precision * recall / (precision + recall) if recall else 0.0,
        "top5_n_plus": int(np.count_nonzero(tally.hits)),
    }


def _mean_precision(tally: Tally) -> float:
    """A tag that is never given counts as 0, or else silence would raise the mean."""
    return _mean(np.nan_to_num(tally.precision[tally.support > 0]))


def _mean(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def _number(value: float) -> float | None:
    return None if math.isnan(value) else value
