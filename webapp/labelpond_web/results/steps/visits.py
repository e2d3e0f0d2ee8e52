"""The step that compares each patient's successive visits, once a run has their masks."""

from collections import defaultdict
from collections.abc import Iterable

from labelpond.segmentation.lesions.visits import successive_visits
from labelpond.segmentation.patients import patient_of
from labelpond.segmentation.pipeline import change_between
from labelpond_web.datasets.models import Reference
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.results.models import CaseResult
from labelpond_web.runs.services import run_of


def visits_phase(references: Iterable[Reference]) -> Phase:
    """Plan a task for each patient who has several visits among these."""
    patients = defaultdict(list)
    for reference in references:
        patients[patient_of(reference.case.name)].append(reference.pk)
    tasks = [{"reference_ids": ids} for ids in patients.values() if len(ids) > 1]
    return Phase("segmentation.visits", tasks, 10)


@step("segmentation.visits", "Comparing visits", optional=True)
def compare(work: Work, reference_ids: list[int]) -> Publish:
    run = run_of(work)
    results = {str(each): each for each in run.cases.filter(reference__in=reference_ids)}
    for earlier, later in successive_visits(each.outcome for each in results.values()):
        change = change_between(results[earlier].segmented(), results[later].segmented())
        outcome = results[later].outcome.model_copy(update={"change": change})
        results[later].outcome_json = outcome.model_dump_json()
    return lambda: CaseResult.objects.bulk_update(results.values(), ["outcome_json"])
