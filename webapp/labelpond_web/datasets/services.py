"""Renaming and deleting datasets. Their ground truth changes through `datasets.changes`."""

from collections.abc import Collection
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset, Photo
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.store import content_fields
from labelpond_web.projects.activity import log
from labelpond_web.projects.models import InProject, Project

PHOTOS_PER_DELETION = 2000


@transaction.atomic
def rename(dataset: Dataset, user: User, name: str) -> None:
    if not 0 < len(name.strip()) <= 120:
        raise InputError("A dataset's name has 1 to 120 characters.")
    dataset.name = name.strip()
    dataset.save(update_fields=["name"])
    log(dataset.project_id, user, f"renamed a dataset to “{dataset}”")


@transaction.atomic
def delete(thing: InProject) -> None:
    """Delete it for good, with all that belongs to it, and free the disk."""
    lifecycle.hold(thing)
    if isinstance(thing, Dataset | Project):
        lifecycle.start_chore("storage.prune-vectors")
        owner = "dataset" if isinstance(thing, Dataset) else "dataset__project"
        while delete_some(Photo.objects.filter(**{owner: thing})):
            pass
    thing.delete()
    free_disk()


def delete_some(photos: QuerySet[Photo]) -> bool:
    """Delete a part of the photos, if any are left. A cascade would hold them all in memory."""
    ids = list(photos.order_by().values_list("pk", flat=True)[:PHOTOS_PER_DELETION])
    Photo.objects.filter(pk__in=ids).only(*content_fields(Photo)).delete()
    return bool(ids)


def free_disk() -> None:
    lifecycle.start_chore("storage.tidy")


def unused_name(name: str, taken: Collection[str]) -> str:
    """Return the name or, if it is taken, the name with the first number that is free."""
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)
