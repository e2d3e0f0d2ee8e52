"""Scoring a run's prediction and saving it, wherever the prediction came from."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from labelpond.annotation.annotators.kernel.core import core_notes
from labelpond.annotation.labels import Split
from labelpond.annotation.metrics import evaluate
from labelpond.annotation.model import Model
from labelpond.annotation.prediction import Prediction
from labelpond.arrays import save_arrays
from labelpond_web.datasets.photos import fields_in_order
from labelpond_web.datasets.truth.naming import RunConcepts
from labelpond_web.jobs.work import Publish, Work
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.results.models import AnnotationResult
from labelpond_web.results.steps.describing import networks_used
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import record_metrics

Ids = np.ndarray | Iterable[int]
MOST_LED_SHARE = 0.1  # of training photos; more would visibly flatter a figure
NO_VALIDATION = (
    "No figure from the training photos is shown, because a model chose many of them or proposed "
    "their labels. To measure accuracy, review a random sample or import labelled test photos."
)


def score_and_publish(
    work: Work,
    run: Run,
    parts: Iterable[Prediction],
    photo_ids: Ids,
    training_ids: Ids = (),
    problems: Iterable[tuple[str, str]] = (),
    *,
    notes: Iterable[str] = (),
    model: Path | None = None,
) -> Publish:
    """Make what a run's last step returns, from its prediction in parts.

    `photo_ids` name the prediction's rows, and must be in the run's version; the test photos among
    them are scored. `training_ids` name the rows that its galleries point to. `problems` are the
    paths left out, with the reasons.
    `model` is the file that this run fitted, on the same disk.
    """
    ids = {
        "tagged": np.fromiter(photo_ids, np.int64),
        "training": np.fromiter(training_ids, np.int64),
    }
    Prediction.save_parts(work.scratch / "scored", _in_todays_words(run, parts), len(ids["tagged"]))
    save_arrays(work.scratch / "scored-photos", ids)
    result = AnnotationResult(
        run=run,
        prediction=work.store(work.scratch / "scored", ".safetensors"),
        photos=work.store(work.scratch / "scored-photos", ".safetensors"),
        problems=list(problems),
        notes=list(notes),
    )
    overall = _score(result, Prediction.load(work.scratch / "scored"), ids["tagged"])
    validation, model_key = {}, ""
    if model:
        fit = Model.load(model).fit
        result.tuned, result.details, validation = fit.tuned, fit.details, fit.validation
        result.notes += core_notes(fit)
        if validation and _rests_on_proposals(run, ids["training"]):
            validation = {}
            result.notes.append(NO_VALIDATION)
        (work.scratch / "scored-model").hardlink_to(model)
        model_key = work.store(work.scratch / "scored-model", ".safetensors")

    networks = networks_used(work)

    def publish() -> None:
        result.save()
        record_metrics(run, overall, validation, model_key, networks)

    return publish


def _in_todays_words(run: Run, parts: Iterable[Prediction]) -> Iterable[Prediction]:
    """Give an earlier run's concepts their new names, so that renaming one costs no accuracy.

    Concepts that have been merged since get the highest of their scores.
    """
    if run.source is None:
        return parts
    now, is_same_dataset = (
        run.version.photo_labels.vocabulary,
        run.source.dataset_id == run.dataset_id,
    )
    then = run.source.version.photo_labels.vocabulary if is_same_dataset else now
    find = RunConcepts(then, now).find

    @cache
    def titles(concepts: tuple[str, ...]) -> list[str]:
        return [title if (pk := find(title)) is None else now.title(pk) for title in concepts]

    return (part.renamed(titles(part.concepts)) for part in parts)


def _score(
    result: AnnotationResult, prediction: Prediction, photo_ids: np.ndarray
) -> dict[str, float | None]:
    """Note each concept's metrics in `result`, and return the overall ones."""
    known = result.run.version.photo_labels
    label_rows = known.rows_of(photo_ids)
    rows = np.flatnonzero(known.labels.split[label_rows] == Split.TEST)
    if not len(rows):
        return {}
    evaluation = evaluate(prediction, known.impartial_labels.take(label_rows[rows]), rows)
    result.concepts, result.unseen = evaluation.concepts, evaluation.unseen
    result.notes += evaluation.caveats()
    return evaluation.overall


def _rests_on_proposals(run: Run, training_ids: np.ndarray) -> bool:
    known = run.version.photo_labels
    led = known.led_by_a_model()[known.rows_of(training_ids)]
    return bool(led.sum() > MOST_LED_SHARE * len(led))


def leak_notes(source: Tagging, tested_ids: np.ndarray) -> Iterator[str]:
    """Yield a warning if the model behind `source` has learned from any of these test photos."""
    if source.model:
        learned, tested = set(source.model.hashes), fields_in_order(tested_ids, "content")
        if seen := sum(content in learned for (content,) in tested):
            yield f"The model was fitted on {seen:,} of the test photos, which flatters it."
