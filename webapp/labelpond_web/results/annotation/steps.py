"""An annotation run: describe in chunks, fit once, tag in chunks, score."""

import json

import numpy as np

from labelpond.annotation import pipeline
from labelpond.annotation.annotators.base import Training
from labelpond.annotation.labels import Split
from labelpond.annotation.metrics import evaluate
from labelpond.annotation.model import Model
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.run import PHOTOS_A_CHUNK, PHOTOS_A_PREDICTION
from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError
from labelpond.parallel import chunked
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.datasets.vectors import vector_cache
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.results.models import AnnotationResult
from labelpond_web.runs.services import record_metrics, run_of


@step("annotation.plan", "Planning", own_share=0.01)
def plan(work: Work) -> None:
    run = run_of(work)
    ids = run.version.photo_labels.photo_ids.tolist()
    hashes = dict(run.dataset.photos.values_list("pk", "content"))
    missing = vector_cache().missing(run.method().needs(), [hashes[pk] for pk in ids])
    lacking = [pk for pk in ids if hashes[pk] in missing]
    chunks = [{"ids": chunk} for chunk in chunked(lacking, PHOTOS_A_CHUNK)]
    work.then(
        Phase("annotation.describe", chunks, 4 * len(lacking) / len(ids)),
        Phase("annotation.fit", [{}]),
    )


@step("annotation.describe", "Describing photos")
def describe(work: Work, ids: list[int]) -> None:
    files = [photo.file() for photo in photos_in_order(ids)]
    problems = pipeline.describe(
        files, run_of(work).method().needs(), vector_cache(), work.progress
    )
    if problems:
        reasons = {problem.path: problem.reason for problem in problems}
        work.pass_on(f"problems-{work.task.pk}").write_text(json.dumps(reasons))


@step("annotation.fit", "Fitting and tuning", own_share=0.7)
def fit(work: Work) -> None:
    run = run_of(work)
    annotator, ids = run.method(), run.version.photo_labels.photo_ids
    labels = run.version.photo_labels.labels
    unreadable = run.dataset.photos.filter(path__in=_problems(work)).values_list("pk", flat=True)
    readable = ~np.isin(ids, list(unreadable))
    trains = readable & (labels.split == Split.TRAIN)
    files = [photo.file() for photo in photos_in_order(ids[trains])]
    vectors = pipeline.load_vectors(files, annotator.needs(), vector_cache())
    hashes = tuple(file.sha256 for file in files)
    training = Training(vectors, labels.tags[trains], labels.concepts, hashes, run.seed)
    tagged = ids[readable & ~trains]
    if not len(tagged):
        raise InputError("Every photo is a training photo, so there is none to tag.")
    pipeline.fit(annotator, training, work.progress).save(work.pass_on("model"))
    save_arrays(work.pass_on("photos"), {"tagged": tagged, "training": ids[trains]})
    starts = [{"start": start} for start in range(0, len(tagged), PHOTOS_A_PREDICTION)]
    work.then(Phase("annotation.tag", starts, 2), Phase("annotation.score", [{}]))


@step("annotation.tag", "Tagging photos")
def tag(work: Work, start: int) -> None:
    model = Model.load(work.folder / "model")
    ids = _tagged_ids(work)[start : start + PHOTOS_A_PREDICTION]
    files = [photo.file() for photo in photos_in_order(ids)]
    vectors = pipeline.load_vectors(files, model.annotator.needs(), vector_cache())
    model.predict(vectors).save(work.pass_on(f"prediction-{start:09}"))


@step("annotation.score", "Scoring")
def score(work: Work) -> Publish:
    run = run_of(work)
    parts = sorted(work.folder.glob("prediction-*"))
    prediction = Prediction.concatenate([Prediction.load(part) for part in parts])
    prediction.save(work.scratch / "prediction")
    for name in ("model", "photos"):
        (work.scratch / name).hardlink_to(work.folder / name)
    fitted = Model.load(work.folder / "model").fit
    result = AnnotationResult(
        run=run,
        tuned=fitted.tuned,
        details=fitted.details,
        problems=list(_problems(work).items()),
        **{
            name: work.store(work.scratch / name, ".safetensors")
            for name in ("photos", "prediction")
        },
    )
    model = work.store(work.scratch / "model", ".safetensors")
    known = run.version.photo_labels
    truth = known.labels.take(known.rows_of(_tagged_ids(work)))
    overall: dict[str, float | None] = {}
    if len(rows := truth.rows(Split.TEST)):
        tested = Prediction(prediction.concepts, prediction.scores[rows], prediction.decided[rows])
        evaluation = evaluate(tested, truth.take(rows))
        overall = evaluation.overall
        result.concepts, result.unseen = evaluation.concepts, evaluation.unseen

    def publish() -> None:
        result.save()
        record_metrics(run, overall, fitted.validation, model)

    return publish


def _tagged_ids(work: Work) -> np.ndarray:
    return load_arrays(work.folder / "photos")[0]["tagged"]


def _problems(work: Work) -> dict[str, str]:
    reports = (json.loads(path.read_text()) for path in sorted(work.folder.glob("problems-*")))
    return {path: reason for report in reports for path, reason in report.items()}
