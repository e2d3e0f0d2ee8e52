"""A worker prepares a case once for the click tools, and every web process then maps the file."""

from contextlib import suppress

from django.db import IntegrityError, transaction

from labelpond.editing.appearance import Appearance
from labelpond.errors import InputError
from labelpond_web.datasets.models import Case
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase
from labelpond_web.viewer.models import CaseAppearance

KEPT_PER_DATASET = 12  # each takes about 30 MB


def appearance_of(case: Case, contrast: str) -> Appearance | None:
    """Return it, or None while it is being made. After a failure the next call tries again."""
    made = case.appearances.filter(contrast=contrast).select_related("job").first()
    if made is None:
        with suppress(IntegrityError):  # another request was quicker
            _start(case, contrast)
    elif made.file:
        return Appearance.load(path_of(made.file))
    elif not made.job.is_active:
        made.delete()
        raise InputError(made.job.error or "Preparing the click tools was cancelled. Try again.")
    return None


@transaction.atomic
def _start(case: Case, contrast: str) -> None:
    made = CaseAppearance.objects.filter(case__dataset=case.dataset_id).exclude(file="")
    for old in made.order_by("-pk")[KEPT_PER_DATASET - 1 :]:
        old.delete()
    job = lifecycle.start(case.dataset.project, Queue.QUICK, Phase("viewer.appearance", [{}]))
    case.appearances.create(job=job, contrast=contrast)
