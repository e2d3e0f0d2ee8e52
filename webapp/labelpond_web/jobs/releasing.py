"""Releases the files of every row that is deleted, whichever way that happens."""

import threading
from collections.abc import Collection

from django.db.models import Model
from django.db.models.signals import post_delete, pre_delete, pre_save

from labelpond_web.jobs import store


class _Pending(threading.local):
    """Django announces all rows of a deletion before it deletes any, so one insert can follow."""

    def __init__(self) -> None:
        self.keys: list[str] = []


_pending = _Pending()


def watch(model: type[Model]) -> None:
    """Release the files of this model's rows when they are deleted, or saved with other files."""
    names = store.content_fields(model)

    def note_keys(instance: Model, **_: object) -> None:
        _pending.keys += [getattr(instance, name) for name in names]

    def release_replaced(
        instance: Model, update_fields: Collection[str] | None, **_: object
    ) -> None:
        saved = [name for name in names if update_fields is None or name in update_fields]
        if saved and instance.pk is not None:
            before = model._base_manager.filter(pk=instance.pk).values_list(*saved).first() or ()
            store.release(set(before) - {getattr(instance, name) for name in saved})

    if names:
        pre_delete.connect(note_keys, sender=model, weak=False)
        post_delete.connect(_release_noted, sender=model)
        pre_save.connect(release_replaced, sender=model, weak=False)


def _release_noted(**_: object) -> None:
    if _pending.keys:
        keys, _pending.keys = _pending.keys, []
        store.release(keys)
