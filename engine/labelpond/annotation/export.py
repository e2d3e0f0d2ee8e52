"""A run's results as files that other tools read."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from labelpond.annotation.annotators.base import Fit
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.reading.headings import MISSING
from labelpond.annotation.reading.paths import path_of
from labelpond.annotation.reading.tag_lists import cut_cells
from labelpond.annotation.run import Outcome
from labelpond.spreadsheets import write_csv

METRICS_VERSION = 1
SUSPECT_COLUMNS = "image concept problem doubt probability neighbours_with neighbours_without"


def write_scores(path: Path, photos: Sequence[str], prediction: Prediction) -> None:
    """Write the scores unrounded, since rounding would make ties and change AP."""
    rows = zip(photos, (row for part in prediction.parts() for row in part.scores), strict=True)
    write_csv(path, ["image", *prediction.concepts], ([name, *row.tolist()] for name, row in rows))


def write_tags(
    path: Path, photos: Sequence[str], prediction: Prediction, paths: Mapping[str, str]
) -> None:
    """Write a label table, with each photo's likeliest tag first."""
    names = [paths.get(concept, concept) for concept in prediction.concepts]
    separator = next((mark for mark in ",;" if mark not in "".join(names)), "|")
    join: Callable[[list[str]], str] = separator.join
    if not all(map(_is_plain, names)) and not _reads_back(tag_paths(prediction, paths), join):
        join = partial(json.dumps, ensure_ascii=False)
    cells = map(join, tag_paths(prediction, paths))
    write_csv(path, ["image", "labels"], zip(photos, cells, strict=True))


def write_missing(path: Path, missing: Mapping[str, Sequence[str]]) -> None:
    """Write a label table of the keywords that the training photos seem to lack."""
    join: Callable[[list[str]], str] = ",".join
    if not _reads_back(map(list, missing.values()), join):
        join = partial(json.dumps, ensure_ascii=False)
    rows = ([photo, join(list(tags))] for photo, tags in missing.items())
    write_csv(path, ["image", "labels"], rows)


def tag_paths(prediction: Prediction, paths: Mapping[str, str]) -> Iterator[list[str]]:
    """Yield each photo's tags as a model's `paths` name them, less the parents that they imply."""
    for given in (part.tags_of(r) for part in prediction.parts() for r in range(len(part.scores))):
        tags = [paths.get(tag, tag) for tag in given]
        nested = map(path_of, tags) if paths else ()
        implied = {path[:depth] for path in nested for depth in range(1, len(path))}
        yield [tag for tag in tags if path_of(tag) not in implied] if implied else tags


def write_suspects(path: Path, training_photos: Sequence[str], fit: Fit) -> None:
    """Write the labels that are most likely wrong or missing, with their neighbours."""
    write_csv(path, SUSPECT_COLUMNS.split(), _suspect_rows(np.array(training_photos, object), fit))


def write_metrics(path: Path, outcome: Outcome, seed: int | None) -> None:
    """Write `metrics.json`. `seed` is None when the run fitted nothing."""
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
            "tags": sum(int(part.decided.sum()) for part in outcome.prediction.parts()),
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


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"[\w-]+", name)) and name not in MISSING


def _reads_back(tag_lists: Iterable[list[str]], join: Callable[[list[str]], str]) -> bool:
    """Tell whether the table reader would cut these cells rightly. `animal|cat` alone, it can't."""
    cells = {join(tags): tuple(tags) for tags in tag_lists}
    return cut_cells(cells.keys()).tags == cells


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
