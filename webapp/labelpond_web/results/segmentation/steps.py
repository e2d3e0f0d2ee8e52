"""A segmentation run: one task a case, then the summary."""

from functools import partial

from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.pipeline import failed_case, run_case
from labelpond.segmentation.summary import summarise
from labelpond_web.jobs.models import State
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import record_metrics, run_of


@step("segmentation.plan", "Planning", own_share=0.001)
def plan(work: Work) -> None:
    ids = run_of(work).version.references.values_list("pk", flat=True)
    cases = [{"reference_id": pk} for pk in ids]
    work.then(Phase("segmentation.case", cases, 100), Phase("segmentation.summarise", [{}]))


@step("segmentation.case", "Segmenting cases", optional=True)
def segment(work: Work, reference_id: int) -> Publish:
    run, mask = run_of(work), work.scratch / "mask.nii.gz"
    files = run.version.references.get(pk=reference_id).files()
    chance = work.scratch / "probability.nii.gz"
    outcome = run_case(files, run.method(), run.seed, mask, work.progress, probability_path=chance)
    keys = [work.store(path, ".nii.gz") if path.exists() else "" for path in (mask, chance)]
    return partial(_save, run, reference_id, outcome, *keys)


@step("segmentation.summarise", "Summarising")
def finish(work: Work) -> Publish:
    run = run_of(work)
    crashed = {}
    for task in run.job.tasks.filter(step="segmentation.case", state=State.FAILED):
        reference = run.version.references.get(pk=task.arguments["reference_id"])
        crashed[reference.pk] = failed_case(reference.files(), run.method(), task.error)
    outcomes = {result.reference_id: result.outcome for result in run.cases.all()} | crashed
    headline = next(iter(summarise(outcomes.values()).values()), {})

    def publish() -> None:
        for reference_id, outcome in crashed.items():
            _save(run, reference_id, outcome, "", "")
        record_metrics(run, {key: summary.mean for key, summary in headline.items()})

    return publish


def _save(run: Run, reference_id: int, outcome: CaseOutcome, mask: str, probability: str) -> None:
    values = {"mask": mask, "probability": probability, "outcome_json": outcome.model_dump_json()}
    run.cases.update_or_create(reference_id=reference_id, defaults=values)
