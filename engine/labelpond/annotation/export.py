"""A run's results as files that other tools read."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from labelpond.annotation.prediction import Prediction
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.run import Outcome
from labelpond.spreadsheets import write_csv

METRICS_VERSION = 1


def write_scores(path: Path, photos: Sequence[str], prediction: Prediction) -> None:
    """Scores are written unrounded, since rounding would make ties and change AP."""
    rows = zip(photos, prediction.scores, strict=True)
    write_csv(path, ["image", *prediction.concepts], ([name, *row.tolist()] for name, row in rows))


def write_tags(path: Path, photos: Sequence[str], prediction: Prediction) -> None:
    """A label table, with each photo's likeliest tag first."""
    write_csv(path, ["image", "labels"], zip(photos, _tag_lists(prediction), strict=True))


def write_metrics(path: Path, outcome: Outcome, seed: int | None) -> None:
    """`seed` is None when the run fitted nothing."""
    model, evaluation = outcome.model, outcome.evaluation
    report: dict[str, Any] = {"version": METRICS_VERSION}
    if evaluation:
        report |= {**evaluation.overall, "covered": evaluation.covered, "unseen": evaluation.unseen}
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
        "tuned": model.fit.tuned,
        "validation": model.fit.validation,
        "problems": [asdict(problem) for problem in outcome.problems],
    }
    if evaluation:
        report["concepts"] = evaluation.concepts
    path.write_text(json.dumps(report, indent=2, allow_nan=False) + "\n")


def _tag_lists(prediction: Prediction) -> Iterator[str]:
    names = "".join(prediction.concepts)
    separator = next((mark for mark in ",;" if mark not in names), "|")
    for scores, decided in zip(prediction.scores, prediction.decided, strict=True):
        columns = np.flatnonzero(decided)
        ranked = columns[np.argsort(-scores[columns], kind="stable")]
        yield separator.join(prediction.concepts[column] for column in ranked)
