"""What becomes of runs when one of their patients, or one visit, is deleted."""

from collections.abc import Mapping, Sequence

from django.db.models import QuerySet

from labelpond.errors import InputError
from labelpond.segmentation.outcome import VisitChange
from labelpond.segmentation.pipeline import change_between
from labelpond_web.datasets.models import Case, Version
from labelpond_web.jobs.models import State
from labelpond_web.results.models import CaseResult
from labelpond_web.results.segmentation.digest import Digest, outcomes_of
from labelpond_web.runs.models import Origin, Run


def on_cases_going(cases: QuerySet[Case], versions: Sequence[Version], **_: object) -> None:
    """Make the visit that follows a deleted one refer to the visit before it, or to none."""
    going = CaseResult.objects.filter(reference__case__in=cases)
    for result in going.exclude(run__in=runs_erased_with(versions)):
        staying = {str(each): each for each in result.visits if each not in going}
        for later in staying.values():
            if later.outcome.change and later.outcome.change.previous == str(result):
                change = _change_across(result.outcome.change, later, staying)
                outcome = later.outcome.model_copy(update={"change": change})
                later.outcome_json = outcome.model_dump_json()
                later.save(update_fields=["outcome_json"])
                later.mended_outcomes.all().delete()


def _change_across(
    skipped: VisitChange | None, later: CaseResult, staying: Mapping[str, CaseResult]
) -> VisitChange | None:
    """The two known alignments are joined, since finding one takes seconds."""
    if not (skipped and later.outcome.change and skipped.previous in staying):
        return None
    to_later = later.outcome.change.transform @ skipped.transform
    try:
        return change_between(staying[skipped.previous].segmented(), later.segmented(), to_later)
    except InputError:  # a scan that has left its server folder must not stop the deletion
        return None


def on_cases_deleted(versions: Sequence[Version], **_: object) -> None:
    Run.with_binned.filter(pk__in=[run.pk for run in runs_erased_with(versions)]).delete()
    for run in Run.with_binned.filter(version__in=versions):
        digest = Digest.of(outcomes_of(run))
        digest.save(run)
        run.metrics = digest.means
        run.save(update_fields=["metrics"])


def runs_erased_with(versions: Sequence[Version]) -> list[Run]:
    """Return the runs that cannot outlive a patient of these versions, also those in the bin."""
    on_versions = Run.with_binned.filter(version__in=versions)
    erased = {run for run in on_versions if _has_learnt(run) or _has_work_left(run)}
    erased |= set(Run.with_binned.filter(inherited_version__in=versions))
    while derived := set(Run.with_binned.filter(source__in=erased)) - erased:
        erased |= derived
    return sorted(erased, key=lambda run: run.pk)


def _has_learnt(run: Run) -> bool:
    """A run that has not finished learning has work left."""
    return bool(run.model) and run.origin == Origin.LAUNCHED


def _has_work_left(run: Run) -> bool:
    """Its tasks, and the files that they pass on, may then still be about the patient."""
    return run.job.tasks.exclude(state=State.DONE).exists()
