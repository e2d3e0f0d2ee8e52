"""A prediction against the truth."""

import math
from dataclasses import dataclass
from itertools import compress

import numpy as np

from labelpond.annotation.labels import Labels
from labelpond.annotation.metrics.catalogue import METRICS
from labelpond.annotation.metrics.decisions import Tally, ratio, top_tags
from labelpond.annotation.metrics.ranking import average_precisions
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.reading.sheet import folded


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
        "ap": average_precisions(prediction.scores, tags),
        "prevalence": ratio(tally.support, len(tags)),
        "support": tally.support,
        "precision": tally.precision,
        "recall": tally.recall,
        "f": tally.f,
    }
    covered = tally.support > 0
    overall: dict[str, float | None] = dict.fromkeys(METRICS)
    if covered.any():
        overall |= {
            "map": float(columns["ap"][covered].mean()),
            "f_macro": float(columns["f"][covered].mean()),
            "f_micro": tally.micro_f,
            "top5_f1": _f1_of_means(Tally.of(top_tags(prediction.scores, 5), tags), covered),
        }
    concepts = {
        concept: {key: _number(values[index].item()) for key, values in columns.items()}
        for index, concept in enumerate(prediction.concepts)
    }
    return Evaluation(overall, concepts, int(covered.sum()), _unseen(prediction.concepts, truth))


def tags_for(concepts: tuple[str, ...], labels: Labels) -> np.ndarray:
    """Photos by `concepts`. One that the labels do not name is on no photo."""
    columns = {folded(concept): column for column, concept in enumerate(labels.concepts)}
    padded = np.pad(labels.tags, ((0, 0), (0, 1)))
    return padded[:, [columns.get(folded(concept), -1) for concept in concepts]]


def _unseen(concepts: tuple[str, ...], truth: Labels) -> tuple[str, ...]:
    known = set(map(folded, concepts))
    present = compress(truth.concepts, truth.tags.sum(axis=0))
    return tuple(concept for concept in present if folded(concept) not in known)


def _f1_of_means(tally: Tally, covered: np.ndarray) -> float:
    """The Corel-5k protocol, in which a tag that is never given has precision 0."""
    precision, recall = np.nan_to_num(tally.precision[covered]).mean(), tally.recall[covered].mean()
    return float(2 * precision * recall / (precision + recall)) if recall else 0.0


def _number(value: float) -> float | None:
    return None if math.isnan(value) else value
