"""A segmentation run: training if it needs that, one task a case, then the summary."""

import shutil
from contextlib import suppress
from pathlib import Path

from labelpond.errors import InputError
from labelpond.segmentation.methods.base import Segmenter
from labelpond.segmentation.models import load_model
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.pipeline import failed_case, run_case
from labelpond.segmentation.training.plan import TrainingPlan, examples_name, model_name
from labelpond_web.datasets.models import Reference
from labelpond_web.jobs.models import State
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.results.models import CasePreparation, preparation_path
from labelpond_web.results.segmentation.digest import Digest, outcomes_of
from labelpond_web.results.steps.visits import visits_phase
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import record_metrics, run_of

TRAINING = "training.json"
PREPARATION = "preparation.safetensors"
FILES = {"mask": ".nii.gz", "probability": ".nii.gz", "picture": ".jpg"}  # of a case's result
LEFT_OUT = "This case could not be used for training."


@step("segmentation.plan", "Planning", own_share=0.001)
def plan(work: Work, only_import: int | None = None) -> None:
    run = run_of(work)
    every = run.version.references.select_related("case").prefetch_related("case__scans")
    references = list(every.filter(case__imported=only_import) if only_import else every)
    cases: list[dict[str, int | None]] = [{"reference_id": each.pk} for each in references]
    if (method := run.method()).learns and run.origin == Origin.LAUNCHED:
        training = TrainingPlan.plan(method, [each.files() for each in references], run.seed)
        work.pass_on(TRAINING).write_text(training.model_dump_json(), encoding="utf-8")
        for place, fold in training.folds.items():
            cases[place] |= {"place": place, "fold": fold}
        labelled = [{"reference_id": references[at].pk, "place": at} for at in training.folds]
        work.then(
            Phase("segmentation.examples", labelled, 30),
            Phase("segmentation.fit", [{"fold": fold} for fold in training.fits], 120),
        )
    work.then(
        Phase("segmentation.case", cases, 100),
        visits_phase(references),
        Phase("segmentation.summarise", [{}]),
    )


@step("segmentation.examples", "Reading examples", optional=True)
def prepare(work: Work, reference_id: int, place: int) -> Publish:
    reference, path = run_of(work).version.references.get(pk=reference_id), work.scratch / "all"
    files, preparation = reference.files(), _preparation_path(work, reference)
    with suppress(InputError):  # segmenting the case will say why
        _training(work).prepare(files, path, preparation)
        path.rename(work.pass_on(examples_name(place)))
    return _keep_preparation(work, reference)


@step("segmentation.fit", "Fitting")
def fit(work: Work, fold: int | None) -> None:
    _training(work).fit(fold, work.folder, work.progress).save(work.pass_on(model_name(fold)))


@step("segmentation.case", "Segmenting cases", optional=True)
def segment(
    work: Work, reference_id: int, place: int | None = None, fold: int | None = None
) -> Publish:
    run = run_of(work)
    reference = run.version.references.get(pk=reference_id)
    paths = {name: work.scratch / f"{name}{suffix}" for name, suffix in FILES.items()}
    outcome = run_case(
        reference.files(),
        _segmenter(work, run, fold),
        run.seed,
        paths["mask"],
        work.progress,
        probability_path=paths["probability"],
        picture_path=paths["picture"],
        preparation_path=_preparation_path(work, reference),
        scoring=run.scoring,
    )
    notes = outcome.notes
    if place is not None and not (work.folder / examples_name(place)).exists():
        notes = [*notes, LEFT_OUT]
    outcome = outcome.model_copy(update={"fold": fold, "notes": notes})
    keys = {name: work.store(path, FILES[name]) for name, path in paths.items() if path.exists()}
    keep_preparation = _keep_preparation(work, reference)

    def publish() -> None:
        keep_preparation()
        _save(run, reference_id, outcome, keys)

    return publish


@step("segmentation.summarise", "Summarising")
def finish(work: Work) -> Publish:
    """Summarise the run. This step also ends runs whose results were made in other ways."""
    run = run_of(work)
    crashed = _crashed_cases(work, run)
    digest = Digest.of(outcomes_of(run) | crashed)
    model = run.model if run.origin == Origin.UPLOADED else ""
    if (fitted := work.folder / model_name(None)).exists():
        model = work.store(shutil.copyfile(fitted, work.scratch / fitted.name), fitted.suffix)

    def publish() -> None:
        for reference_id, outcome in crashed.items():
            _save(run, reference_id, outcome, {})
        digest.save(run)
        record_metrics(run, digest.means, model=model)
        Run.objects.filter(pk=run.pk).update(regions=list(digest.summaries))

    return publish


def _preparation_path(work: Work, reference: Reference) -> Path:
    """Return the case's stored preparation, or else where this task is to write it."""
    return preparation_path(reference.case) or work.scratch / PREPARATION


def _keep_preparation(work: Work, reference: Reference) -> Publish:
    if not (written := work.scratch / PREPARATION).exists():
        return lambda: None
    key = work.store(written, written.suffix)

    def publish() -> None:
        # Another run may have been first, or the stored file may have gone missing.
        CasePreparation.objects.filter(case=reference.case_id).delete()
        CasePreparation.objects.get_or_create(case_id=reference.case_id, defaults={"content": key})

    return publish


def _training(work: Work) -> TrainingPlan:
    return TrainingPlan.model_validate_json((work.folder / TRAINING).read_bytes())


def _segmenter(work: Work, run: Run, fold: int | None = None) -> Segmenter:
    if run.origin in (Origin.APPLIED, Origin.UPLOADED):
        return load_model(path_of(run.predicting_model))
    if (method := run.method()).learns:
        return load_model(work.folder / model_name(fold))
    return method


def _crashed_cases(work: Work, run: Run) -> dict[int, CaseOutcome]:
    crashed = {}
    for task in run.job.tasks.filter(step="segmentation.case", state=State.FAILED):
        reference = run.version.references.get(pk=task.arguments["reference_id"])
        segmenter = _segmenter(work, run)
        crashed[reference.pk] = failed_case(reference.files(), segmenter, task.error, run.scoring)
    return crashed


def _save(run: Run, reference_id: int, outcome: CaseOutcome, keys: dict[str, str]) -> None:
    values = dict.fromkeys(FILES, "") | keys | {"outcome_json": outcome.model_dump_json()}
    run.cases.update_or_create(reference_id=reference_id, defaults=values)
