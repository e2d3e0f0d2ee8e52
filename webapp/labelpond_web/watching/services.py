"""Starting and stopping a watch, and taking each batch from files to a review."""

from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from labelpond.annotation.reading import ReadingOptions
from labelpond.errors import InputError
from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing import expiry, imports
from labelpond_web.datasets.models import Dataset, Import
from labelpond_web.datasets.server_files import resolve_folder
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import ACTIVE, Job, Queue
from labelpond_web.jobs.work import Phase
from labelpond_web.projects.activity import log
from labelpond_web.projects.binning import outside_bin
from labelpond_web.projects.models import Role
from labelpond_web.reviews.models import Order
from labelpond_web.reviews.services import possible_reviewers, start_review
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import apply_model
from labelpond_web.watching.models import Watch

CHECKED_EVERY = timedelta(seconds=30)
QUIET_FOR = timedelta(seconds=60)  # a series or a photo that is still being copied must wait


@transaction.atomic
def start(
    dataset: Dataset,
    user: User,
    folder: str,
    source: Run | None,
    reviewers: Sequence[User],
    review_size: int,
) -> Watch:
    values = {"folder": str(resolve_folder(folder)), "source": source, "review_size": review_size}
    afresh = {"created_by": user, "imported_listing": "", "error": "", "checked": None}
    watch, _ = Watch.objects.update_or_create(dataset=dataset, defaults=values | afresh)
    watch.reviewers.set(reviewers)
    log(dataset.project_id, user, f"set “{dataset}” to watch a server folder")
    return watch


@transaction.atomic
def stop(dataset: Dataset, user: User) -> None:
    if Watch.objects.filter(dataset=dataset).delete()[0]:
        log(dataset.project_id, user, f"stopped watching the folder of “{dataset}”")


def queue_checks(**_: object) -> None:
    now = timezone.now()
    due = Watch.objects.filter(Q(checked=None) | Q(checked__lt=now - CHECKED_EVERY))
    for watch in outside_bin(due).exclude(check_job__state__in=ACTIVE):
        with transaction.atomic():
            if due.filter(pk=watch.pk).update(checked=now):  # or another supervisor has
                Job.objects.filter(pk=watch.check_job_id or 0).delete()
                check = Phase("watch.check", [{"watch_id": watch.pk}])
                job = lifecycle.start(watch.dataset.project, Queue.QUICK, check)
                Watch.objects.filter(pk=watch.pk).update(check_job=job)


def advance(watch: Watch, listing: str) -> None:
    """Take the watch's next step, given the hash of what its folder holds now."""
    if listing != watch.listing:
        watch.listing, watch.listing_since = listing, timezone.now()
    user = watch.created_by
    editors = watch.dataset.project.memberships.filter(role__gte=Role.EDITOR, user__is_active=True)
    if user is None or not editors.filter(user=user).exists():
        raise InputError("Whoever set this up is no longer an editor. Save it again to go on.")
    if watch.run:
        if not watch.run.job.is_active:
            _review(watch, watch.run, user)
    elif watch.imported:
        if not watch.imported.job.is_active:
            _apply(watch, watch.imported, user)
    elif listing != watch.imported_listing and _is_quiet(watch):
        _import(watch, user)


def _is_quiet(watch: Watch) -> bool:
    return bool(watch.listing_since and timezone.now() - watch.listing_since >= QUIET_FOR)


def _import(watch: Watch, user: User) -> None:
    """Read the folder as someone last chose to. Nobody sees a preview, so nothing is guessed."""
    dataset = watch.dataset
    if earlier := dataset.imports.filter(folder=watch.folder).last():
        choices = earlier.choices
    else:
        uses_codes = any(each.choices.codes for each in dataset.imports.all())
        choices = Choices(labels=ReadingOptions(source="none"), codes=uses_codes or None)
    choices = choices.changed({"preview": False, "overwrite": False})
    watch.imported = imports.start_from_folder(
        dataset.project, user, watch.folder, choices, dataset
    )
    watch.imported_listing, watch.error = watch.listing, ""


def _apply(watch: Watch, imported: Import, user: User) -> None:
    watch.imported = None
    if not imported.job.is_done:
        reason = imported.job.error or "It was cancelled."
        expiry.discard(imported)
        raise InputError(f"The last import failed. {reason}")
    if watch.source and (imported.photos.exists() or imported.cases.exists()):
        if watch.source.is_deleted:
            raise InputError("The model's run has been deleted, so new files are only imported.")
        watch.run = apply_model(watch.source, watch.dataset, user, only=imported)


def _review(watch: Watch, run: Run, user: User) -> None:
    watch.run = None
    if not run.job.is_done:
        raise InputError(f"The last run did not finish. {run.job.error}")
    reviewers = list(possible_reviewers(run).filter(pk__in=watch.reviewers.all()))
    if reviewers and not run.is_deleted:
        start_review(run, user, reviewers, Order.UNCERTAIN, watch.review_size, is_shared_out=True)
