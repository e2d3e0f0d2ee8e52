"""Renaming, merging and dropping a dataset's concepts. Each change is a new version."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.annotation.labels import Labels
from labelpond.annotation.reading import drop_concepts, merge_concepts
from labelpond.annotation.spelling import tidied
from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset, Version
from labelpond_web.datasets.services import add_photo_version, latest_version


def rename(dataset: Dataset, user: User, names: Sequence[str], new_name: str) -> Version:
    """Concepts that come to share a name are merged."""
    verb = "Merged {} into “{}”" if len(names) > 1 else "Renamed {} to “{}”"
    note = verb.format(_listed(names), tidied(new_name))
    return _change(dataset, user, names, note, lambda old: merge_concepts(old, names, new_name))


def drop(dataset: Dataset, user: User, names: Sequence[str]) -> Version:
    note = f"Dropped {_listed(names)}"
    return _change(dataset, user, names, note, lambda old: drop_concepts(old, names))


def _listed(names: Sequence[str]) -> str:
    return f"{len(names):,} concepts" if len(names) > 4 else ", ".join(f"“{n}”" for n in names)


@transaction.atomic
def _change(
    dataset: Dataset, user: User, names: Sequence[str], note: str, edit: Callable[[Labels], Labels]
) -> Version:
    latest = latest_version(dataset)
    if not (latest and latest.labels and names):
        raise InputError("Select at least one concept.")
    old = latest.photo_labels
    return add_photo_version(dataset, note, user, replace(old, labels=edit(old.labels)))
