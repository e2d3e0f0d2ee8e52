"""A run's results as files that other tools read."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from labelpond.annotation.annotators.base import Fit
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.run import Outcome
from labelpond.spreadsheets import write_csv

METRICS_VERSION = 1
SUSPECT_COLUMNS = "image concept problem doubt probability neighbours_with neighbours_without"


def write_scores(path: Path, photos: Sequence[str], prediction: Prediction) -> None:
    """Scores are written unrounded, since rounding would make ties and change AP."""
    rows = zip(photos, prediction.scores, strict=True)
    write_csv(path, ["image", *prediction.concepts], ([name, *row.tolist()] for name, row in rows))


def write_tags(path: Path, photos: Sequence[str], prediction: Prediction) -> None:
    """A label table, with each photo's likeliest tag first."""
    write_csv(path, ["image", "labels"], zip(photos, _tag_lists(prediction), strict=True))


def write_missing(path: Path, missing: Mapping[str, Sequence[str]]) -> None:
    """Write a label table of the keywords that the training photos seem to lack."""
    separator = _separator(tag for tags in missing.values() for tag in tags)
    rows = ([photo, separator.join(tags)] for photo, tags in missing.items())
    write_csv(path, ["image", "labels"], rows)


def write_suspects(path: Path, training_photos: Sequence[str], fit: Fit) -> None:
    """The labels that are most likely wrong or missing, with the neighbours on either side."""
    write_csv(path, SUSPECT_COLUMNS.split(), _suspect_rows(np.array(training_photos, object), fit))


def write_metrics(path: Path, outcome: Outcome, seed: int | None) -> None:
    """`seed` is None when the run fitted nothing."""
    model, evaluation = outcome.model, outcome.evaluation
    report: dict[str, Any] = {"version": METRICS_VERSION}
    if evaluation:
        report |= {**evaluation.overall, "covered": evaluation.covered, "unseen": evaluation.unseen}
        report |= {"answers": evaluation.answers, "pessimistic": evaluation.pessimistic}
    report |= {
        "counts": {
            "training_photos": len(model.digests),
            "photos": len(outcome.photos),
            "concepts": len(model.concepts),
            "tags": int(outcome.prediction.decided.sum()),
        },
        "labelpond": version("labelpond"),
        "parameters": PRESETS.dump(model.annotator),
        "seed": seed,
        "vectors": outcome.vectors,
        "tuned": model.fit.tuned,
        "validation": model.fit.validation,
        "problems": [asdict(problem) for problem in outcome.problems],
    }
    if evaluation:
        report["concepts"] = evaluation.concepts
    path.write_text(json.dumps(report, indent=2, allow_nan=False) + "\n")


def _tag_lists(prediction: Prediction) -> Iterator[str]:
    separator = _separator(prediction.concepts)
    return (separator.join(prediction.tags_of(row)) for row in range(len(prediction.scores)))


def _separator(concepts: Iterable[str]) -> str:
    names = "".join(concepts)
    return next((mark for mark in ",;" if mark not in names), "|")


def _suspect_rows(photos: np.ndarray, fit: Fit) -> Iterator[list[Any]]:
    if (suspects := fit.suspects) is None:
        return
    for index, (near, tagged) in enumerate(zip(suspects.neighbours, suspects.tagged, strict=True)):
        yield [
            photos[suspects.rows[index]],
            fit.concepts[suspects.columns[index]],
            "wrong" if suspects.given[index] else "missing",
            round(float(suspects.doubt[index]), 4),
            round(float(suspects.probability[index]), 6),
            "|".join(photos[near[tagged]]),
            "|".join(photos[near[~tagged]]),
        ]
