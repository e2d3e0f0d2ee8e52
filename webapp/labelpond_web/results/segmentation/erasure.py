"""What becomes of runs when one of their patients is deleted."""

from collections.abc import Sequence

from labelpond_web.datasets.models import Version
from labelpond_web.jobs.models import State
from labelpond_web.results.segmentation.digest import Digest, outcomes_of
from labelpond_web.runs.models import Origin, Run


def on_patient_deleted(versions: Sequence[Version], **_: object) -> None:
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
