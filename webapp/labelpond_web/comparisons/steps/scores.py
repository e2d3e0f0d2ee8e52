"""An imported annotation run: read the file, and score it."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from labelpond.annotation.labels import Labels, Split
from labelpond.comparison.misses import take_rows
from labelpond.comparison.score_files import OutsideScores, read_scores
from labelpond.errors import InputError
from labelpond_web.comparisons.services.imports import UPLOAD
from labelpond_web.jobs.work import Publish, Work, step
from labelpond_web.results.annotation.scoring import score_and_publish
from labelpond_web.runs.services import run_of

NAMES_SHOWN = 10


@step("outside.scores", "Reading and scoring the file")
def score_file(work: Work, columns: list[str], threshold: float) -> Publish:
    run = run_of(work)
    ids, labels = run.version.photo_labels.photo_ids, run.version.photo_labels.labels
    paths = dict(run.dataset.photos.values_list("pk", "path"))
    photos = [paths[pk] for pk in ids.tolist()]
    found = read_scores(
        work.handed_over(UPLOAD), photos, _asked(labels), columns=columns, threshold=threshold
    )
    is_scored = found.given.any(axis=1) & (labels.split != Split.TRAIN)
    if not is_scored.any():
        raise InputError("The file has scores for training photos only.")
    rows = np.flatnonzero(is_scored | (labels.split == Split.TEST))
    problems = [(problem.path, problem.reason) for problem in found.problems]
    notes = _notes(found, labels, threshold)
    parts = take_rows(found.prediction, rows)
    return score_and_publish(work, run, parts, ids[rows], (), problems, notes=notes)


def _asked(labels: Labels) -> tuple[str, ...]:
    """Return the concepts that a launched run would learn, so that the means cover the same."""
    learnable = labels.yes[labels.rows(Split.TRAIN)].sum(axis=0)
    return tuple(compress(labels.concepts, learnable)) or labels.concepts


def _notes(found: OutsideScores, labels: Labels, threshold: float) -> Iterator[str]:
    tested = found.given[labels.rows(Split.TEST)]
    has_photo, has_concept = tested.any(axis=1), found.given.sum(axis=0) > 0
    if absent := np.count_nonzero(~has_photo):
        yield f"The file lacks {absent:,} of the {len(tested):,} test photos. They count as misses."
    if lacking := list(compress(found.prediction.concepts, ~has_concept)):
        yield f"The file has no scores for {_some(lacking)}. They count as misses."
    if gaps := np.count_nonzero(~tested[has_photo][:, has_concept]):
        yield f"Scores are missing in {gaps:,} cells for test photos. They count as misses."
    if found.ignored:
        yield f"Ignored, as no concepts that a run here would learn: {_some(found.ignored)}."
    if trained := np.count_nonzero(found.given[labels.rows(Split.TRAIN)].any(axis=1)):
        yield f"Its scores for {trained:,} of the training photos are ignored."
    if not found.has_decisions:
        yield f"The file holds no decisions, so a score of {threshold:g} or more gives the tag."


def _some(names: list[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(names[:NAMES_SHOWN]) + more
