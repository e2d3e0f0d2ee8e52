"""A project's bin, in which deleted datasets, sweeps and runs wait for 14 days."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from labelpond.errors import InputError
from labelpond_web.comparisons.models import Sweep
from labelpond_web.datasets.importing.expiry import discard
from labelpond_web.datasets.models import Dataset
from labelpond_web.deletion.races import alone_in
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import ACTIVE, HasJob, Job, State
from labelpond_web.projects.activity import log
from labelpond_web.projects.binning import lineage
from labelpond_web.projects.models import Project
from labelpond_web.runs.models import Run

KEPT_FOR = timedelta(days=14)

Deletable = Dataset | Sweep | Run
KINDS: dict[str, Any] = {"dataset": Dataset, "sweep": Sweep, "run": Run}


@dataclass(frozen=True)
class BinEntry:
    """What one deletion put in the bin."""

    thing: Deletable
    expires: datetime

    @property
    def kind(self) -> str:
        return kind_of(self.thing)

    @property
    def dataset(self) -> Dataset:
        return dataset_of(self.thing)

    @property
    def deleted(self) -> datetime:
        return self.expires - KEPT_FOR


def kind_of(thing: Deletable) -> str:
    return type(thing).__name__.lower()


def dataset_of(thing: Deletable) -> Dataset:
    return thing if isinstance(thing, Dataset) else thing.dataset


def entries(project: Project) -> list[BinEntry]:
    """Return the bin's contents, latest first. What is part of another entry is not listed."""
    runs = _kept(Run, project).exclude(trial__sweep__in_bin_until=F("in_bin_until"))
    inside = [
        each
        for rows in (_kept(Sweep, project), runs)
        for each in rows.filter(dataset__in_bin_until=None).select_related("dataset")
    ]
    found = [BinEntry(each, each.in_bin_until) for each in (*_kept(Dataset, project), *inside)]
    return sorted(found, key=lambda entry: entry.expires, reverse=True)


def put_in(thing: Deletable, user: User | None) -> None:
    """Hide it and stop its work. A sweep takes its runs along, except those that are starred."""

    def move() -> None:
        values = {"in_bin_until": Now() + KEPT_FOR, "binned_by": user}
        if not type(thing).objects.filter(pk=thing.pk).update(**values):
            return
        thing.refresh_from_db(fields=list(values))
        if isinstance(thing, Sweep):
            unstarred = Run.objects.filter(trial__sweep=thing, is_starred=False)
            unstarred.update(in_bin_until=thing.in_bin_until, binned_by=user)
        for job in _jobs_within(thing, state__in=ACTIVE):
            lifecycle.cancel(job.pk)
        _log(thing, user, "deleted")
        if isinstance(thing, Dataset):
            _drop_unfinished_uploads(thing)

    alone_in(dataset_of(thing).project_id, move)


def restore(project: Project, kind: str, pk: int, user: User | None) -> Deletable:
    """Take something out of the bin, and resume the work that its deletion stopped."""
    thing = KINDS[kind].with_binned.filter(pk=pk, **{KINDS[kind].project_lookup: project}).first()
    if thing is None:
        raise InputError(f"The bin no longer holds that {kind}.")

    def move() -> None:
        thing.refresh_from_db()
        if thing.in_bin_until is None:
            return
        if not _kept(type(thing), project).filter(pk=pk).exists():
            raise InputError(f"The bin no longer holds that {kind}.")
        if thing != dataset_of(thing) and thing.dataset.in_bin_until:
            raise InputError(f"Restore the dataset “{thing.dataset}” first.")
        since = thing.in_bin_until - KEPT_FOR
        stopped = list(_jobs_within(thing, state=State.CANCELLED, finished__gte=since))
        for rows in _parts(thing):
            rows.update(in_bin_until=None, binned_by=None)
        for job in stopped:
            lifecycle.retry(job.pk)
        _log(thing, user, "restored")

    alone_in(project.pk, move)
    return thing


def empty(project: Project, user: User | None) -> None:
    """Make all in the bin expire now. A job then deletes it, which may take a while."""

    def expire() -> None:
        if sum(_kept(model, project).update(in_bin_until=Now()) for model in KINDS.values()):
            log(project.pk, user, "emptied the bin")
            lifecycle.start_chore("bin.purge")

    alone_in(project.pk, expire)


def expired() -> Iterator[Deletable]:
    for model in KINDS.values():
        yield from model.with_binned.filter(in_bin_until__lte=Now())


def _kept(model: Any, project: Project) -> QuerySet[Any]:
    in_project = model.with_binned.filter(**{model.project_lookup: project})
    return in_project.filter(in_bin_until__gt=Now()).select_related("binned_by")


def _parts(thing: Deletable) -> list[QuerySet[Any]]:
    """Return the rows that are marked as in the bin for this thing's sake."""
    parts: list[QuerySet[Any]] = [type(thing).with_binned.filter(pk=thing.pk)]
    if isinstance(thing, Sweep):
        parts.append(Run.with_binned.filter(trial__sweep=thing, in_bin_until=thing.in_bin_until))
    return parts


def _jobs_within(thing: Deletable, **lookup: object) -> Iterator[Job]:
    """Yield the matching jobs of this thing, and of all that belongs to it."""
    owners = [model for model in apps.get_models() if issubclass(model, HasJob)]
    for part in _parts(thing):
        for owner in owners:
            for prefix, model in lineage(owner):
                if model is part.model:
                    within = owner._base_manager.filter(**{f"{prefix}pk__in": part.values("pk")})
                    yield from Job.objects.filter(pk__in=within.values("job"), **lookup)


def _drop_unfinished_uploads(dataset: Dataset) -> None:
    """Drop them, since they may hold raw DICOM. A dataset with no version yet goes with them."""
    dataset.uploads.filter(imported=None).delete()
    for imported in dataset.imports.pending():
        discard(imported)


def _log(thing: Deletable, user: User | None, verb: str) -> None:
    dataset = dataset_of(thing)
    where = "" if thing == dataset else f" on “{dataset}”"
    log(dataset.project_id, user, f"{verb} the {kind_of(thing)} “{thing}”{where}")
