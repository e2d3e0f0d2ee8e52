"""A prediction against the truth."""

import math
from dataclasses import astuple, dataclass
from itertools import compress

import numpy as np
from scipy import sparse

from labelpond.annotation.labels import Answer, Labels
from labelpond.annotation.metrics.answer_key import AnswerKey, answer_blocks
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
    answers: int  # the pairs of a photo and a concept that the figures rest on
    unknown: int  # the pairs that were skipped
    pessimistic: tuple[str, ...]  # the covered concepts for which absent tags stood in for "no"

    def caveats(self) -> list[str]:
        """Say in sentences what a reader of the figures must know about the answers."""
        sentences = []
        if self.unknown:
            sentences.append(
                f"The figures rest on {self.answers:,} answers. They skip {self.unknown:,} pairs "
                "of a test photo and a concept that nobody was asked about."
            )
        if self.pessimistic:
            sentences.append(
                f"The figures are pessimistic. For {len(self.pessimistic):,} of the "
                f"{self.covered:,} concepts, absent tags stand in for “no”, so a right tag that "
                "the labels lack counts as a mistake."
            )
        return sentences


def evaluate(prediction: Prediction, truth: Labels, rows: np.ndarray | None = None) -> Evaluation:
    """Score the prediction's `rows`, or all, against the rows of `truth` in the same order.

    Concepts are matched by name in any letter case, and unknown answers are skipped. Every score
    counts, but only a block of concepts is in memory at a time.
    """
    rows = np.arange(len(truth)) if rows is None else rows
    tops = [sparse.csr_array(top_tags(part.scores, 5)) for part in prediction.parts(rows)]
    top_five = sparse.vstack(tops, format="csc")
    tables, by_photo = [], np.zeros((3, len(rows)), np.int64)
    for block, answers in answer_blocks(prediction.concepts, truth):
        part, key = prediction.of_columns(block, rows), AnswerKey.of(answers)
        table = _concept_table(part, key, top_five[:, block].toarray())
        tables.append(table | {"has_absent": (answers == Answer.ABSENT).any(axis=0)})
        by_photo += astuple(Tally.of(key.answered(part.decided).T, key.tags.T))
    columns = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    covered, answered = columns["support"] > 0, int(columns["answers"].sum())
    means = _means(columns, Tally(*by_photo)) if covered.any() else {}
    concepts = {
        concept: {name: _number(columns[name][index].item()) for name in CONCEPT_METRICS}
        for index, concept in enumerate(prediction.concepts)
    }
    return Evaluation(
        {name: _number(means.get(name, math.nan)) for name in METRICS},
        concepts,
        int(covered.sum()),
        _unseen(prediction.concepts, truth),
        answers=answered,
        unknown=len(rows) * len(concepts) - answered,
        pessimistic=tuple(compress(prediction.concepts, covered & columns["has_absent"])),
    )


def _unseen(concepts: tuple[str, ...], truth: Labels) -> tuple[str, ...]:
    known = set(map(folded, concepts))
    names = zip(truth.concepts, truth.tree.path_names, strict=True)
    present = compress(names, truth.yes.sum(axis=0))
    return tuple(own[0] for own in present if known.isdisjoint(map(folded, own)))


def _concept_table(part: Prediction, key: AnswerKey, top_five: np.ndarray) -> dict[str, np.ndarray]:
    """Give each concept's metrics, and the counts from which the overall ones follow."""
    tally, top, counts = key.tally(part.decided), key.tally(top_five), key.counts
    unknown = None if key.is_complete else key.unknown
    return {
        **ranking_metrics(part.scores, key.tags, unknown=unknown),
        "prevalence": ratio(tally.support, counts),
        "support": tally.support,
        "answers": counts,
        "precision": tally.precision,
        "recall": tally.recall,
        "f": tally.f,
        "hits": tally.hits,
        "given": tally.given,
        "top_hits": top.hits,
        "top_given": top.given,
    }


def _means(columns: dict[str, np.ndarray], by_photo: Tally) -> dict[str, float]:
    tally = Tally(columns["hits"], columns["given"], columns["support"])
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
        **_top_five(Tally(columns["top_hits"], columns["top_given"], tally.support)),
    }


def _top_five(tally: Tally) -> dict[str, float]:
    """Score each photo's five likeliest concepts, as is usual for Corel-5k."""
    precision, recall = _mean_precision(tally), _mean(tally.recall)
    return {
        "top5_precision": precision,
        "top5_recall": recall,
        "top5_f1": 2 * precision * recall / (precision + recall) if recall else 0.0,
        "top5_n_plus": int(np.count_nonzero(tally.hits)),
    }


def _mean_precision(tally: Tally) -> float:
    """Average the concepts' precisions.

    A tag that is never given counts as 0, or else silence would raise the mean.
    """
    return _mean(np.nan_to_num(tally.precision[tally.support > 0]))


def _mean(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def _number(value: float) -> float | None:
    return None if math.isnan(value) else value
