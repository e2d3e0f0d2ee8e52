"""An annotation run: describe in chunks, fit once or take a model, tag in chunks, score."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from labelpond.annotation import pipeline
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.completion import completed, has_gaps
from labelpond.annotation.labels import Split
from labelpond.annotation.model import Model
from labelpond.annotation.own_vectors import SuppliedVectors, WithOwnVectors
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.run import PHOTOS_PER_PREDICTION
from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError
from labelpond_web.datasets.photos import present_files, required_files
from labelpond_web.datasets.vectors import vector_cache
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.results.annotation.scoring import leak_notes, score_and_publish
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.results.steps.describing import (
    describing_phases,
    leave_out,
    left_out,
    note_provenance,
)
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import run_of

OWN_VECTORS, OWN_VECTORS_NAME = "own-vectors", "own-vectors-name"


@step("annotation.plan", "Planning", own_share=0.01)
def plan(work: Work, only_import: int | None = None) -> None:
    run = run_of(work)
    needs = run.method().needs()
    ids = run.version.photo_labels.photo_ids[_among(run, only_import)]
    files = present_files(ids)
    reasons = dict(files.faults)
    computed = [descriptor for descriptor in needs if descriptor.is_computed]
    if len(computed) < len(needs):
        supplied = _keep_own_vectors(work, run)
        named = zip(files.names, files.hashes, strict=True)
        lacking = (name for name, sha256 in named if sha256 not in supplied.rows)
        reasons |= dict.fromkeys(lacking, "The dataset's own vectors have none for it.")
    leave_out(work, reasons)
    applying = Phase("annotation.apply", [{"only_import": only_import}])
    work.then(
        *describing_phases(files.hashes_by_id(), computed),
        applying if run.is_derived else Phase("annotation.fit", [{}]),
    )


@step("annotation.fit", "Fitting and tuning", own_share=0.7)
def fit(work: Work) -> None:
    run = run_of(work)
    annotator, known, usable = run.method(), run.version.photo_labels, _usable(work, run)
    learned, wanted = pipeline.choose_photos(known.labels.split, annotator.learns)
    trains, tags = usable & learned, usable & wanted
    files = required_files(known.photo_ids[trains])
    labels = known.labels.take(np.flatnonzero(trains))
    others = required_files(known.photo_ids[tags]) if annotator.reads_collection else []
    training = pipeline.gather_training(annotator, files, labels, others, _cache(work), run.seed)
    model = pipeline.fit(annotator, training, work.progress)
    model.save(work.pass_on("model"))
    note_provenance(work, annotator.needs(), files.hashes)
    if annotator.learns:
        tags[trains] = has_gaps(labels, model.fit) | annotator.tags_training
    _then_tag(work, known.photo_ids[tags], known.photo_ids[trains])


@step("annotation.apply", "Loading the model", own_share=0.05)
def apply(work: Work, only_import: int | None = None) -> None:
    run = run_of(work)
    known = run.version.photo_labels
    _, wanted = pipeline.choose_photos(known.labels.split, trains=False)
    ids = known.photo_ids[_usable(work, run) & wanted & _among(run, only_import)]
    _then_tag(work, ids, Tagging(run.required_source()).training_ids)


@step("annotation.tag", "Tagging photos")
def tag(work: Work, start: int) -> None:
    model = Model.load(_model_file(work, run_of(work)))
    files = required_files(_photo_ids(work)["tagged"][start : start + PHOTOS_PER_PREDICTION])
    pipeline.tag(model, files, _cache(work)).save(work.pass_on(f"prediction-{start:09}"))
    note_provenance(work, model.annotator.needs(), files.hashes)


@step("annotation.score", "Scoring")
def score(work: Work) -> Publish:
    run, ids = run_of(work), _photo_ids(work)
    parts = map(Prediction.load, sorted(work.folder.glob("prediction-*")))
    return score_and_publish(
        work,
        run,
        _completed(work, run, parts),
        ids["tagged"],
        ids["training"],
        left_out(work).items(),
        notes=_notes(work, run),
        model=None if run.is_derived else _model_file(work, run),
    )


def _keep_own_vectors(work: Work, run: Run) -> SuppliedVectors:
    """The run holds on to the file, since the dataset's may be replaced meanwhile."""
    newest = run.dataset.vector_files.exclude(content="").first()
    if newest is None:
        raise InputError("This run needs your own vectors. Upload them to the dataset, then retry.")
    work.pass_on(OWN_VECTORS).hardlink_to(path_of(newest.content))
    work.pass_on(OWN_VECTORS_NAME).write_text(newest.source, "utf-8")
    return SuppliedVectors.load(path_of(newest.content))


def _cache(work: Work) -> VectorCache:
    own = work.folder / OWN_VECTORS
    return (
        WithOwnVectors(vector_cache(), SuppliedVectors.load(own))
        if own.exists()
        else vector_cache()
    )


def _among(run: Run, only_import: int | None) -> np.ndarray:
    """Tell for each of the version's photos whether that import brought it, if one is given."""
    ids = run.version.photo_labels.photo_ids
    if only_import is None:
        return np.ones(len(ids), bool)
    brought = run.dataset.photos.filter(imported=only_import)
    return np.isin(ids, list(brought.values_list("pk", flat=True)))


def _usable(work: Work, run: Run) -> np.ndarray:
    """For each of the version's photos, whether it has its vectors."""
    reasons = left_out(work)
    paths = run.dataset.photos.values_list("pk", "path").iterator() if reasons else ()
    usable = ~np.isin(run.version.photo_labels.photo_ids, [pk for pk, at in paths if at in reasons])
    if reasons and not usable.any():
        path, reason = next(iter(reasons.items()))
        raise InputError(f"No photo can be used. {path}: {reason}")
    return usable


def _then_tag(work: Work, tagged: np.ndarray, training: np.ndarray) -> None:
    """With no photo to tag there is still one chunk, which gives the empty prediction."""
    save_arrays(work.pass_on("photos"), {"tagged": tagged, "training": training})
    starts = [{"start": start} for start in range(0, len(tagged) or 1, PHOTOS_PER_PREDICTION)]
    work.then(Phase("annotation.tag", starts, 2), Phase("annotation.score", [{}]))


def _completed(work: Work, run: Run, parts: Iterator[Prediction]) -> Iterator[Prediction]:
    """Training photos that were tagged for the gaps in their labels keep their answers."""
    ids, known = _photo_ids(work), run.version.photo_labels
    if run.origin == Origin.APPLIED or not len(ids["training"]):
        return parts
    rows, training_rows = known.rows_of(ids["training"]), np.full(len(known.photo_ids), -1)
    training_rows[rows] = np.arange(len(rows))
    fit, labels = Model.load(_model_file(work, run)).fit, known.labels.take(rows)
    return completed(parts, training_rows[known.rows_of(ids["tagged"])], labels, fit)


def _notes(work: Work, run: Run) -> Iterator[str]:
    if (name := work.folder / OWN_VECTORS_NAME).exists():
        yield f"Own vectors came from {name.read_text('utf-8')}."
    if run.is_derived:
        known, source = run.version.photo_labels, Tagging(run.required_source())
        yield from leak_notes(source, known.photo_ids[known.labels.rows(Split.TEST)])


def _model_file(work: Work, run: Run) -> Path:
    return path_of(run.predicting_model) if run.is_derived else work.folder / "model"


def _photo_ids(work: Work) -> dict[str, np.ndarray]:
    return load_arrays(work.folder / "photos")[0]
