"""The content store: every lasting file, named by its SHA-256 and an optional suffix.

A `ContentField` on any model is a reference. A file is removed only after it has been released,
which happens when a row that refers to it is deleted, and only if no other row refers to it.
"""

import os
import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.apps import apps as installed_apps
from django.apps.registry import Apps
from django.conf import settings
from django.db import connection, models, transaction
from django.db.models.functions import Now
from django.http import FileResponse, Http404
from django.utils import timezone

from labelpond.files import sha256_of
from labelpond.parallel import chunked
from labelpond_web.jobs import disk
from labelpond_web.jobs.models import ReleasedFile

LOCK_ID = 0x1ABE1
KEYS_PER_QUERY = 500
KEY = re.compile(r"[0-9a-f]{64}[.\w]*")


class ContentField(models.CharField):
    """The key of a stored file, or empty. Call `release` for a key that `update` overwrites."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{"max_length": 80, "db_index": True, **options})


def content_fields(model: type[models.Model]) -> list[str]:
    return [field.name for field in model._meta.fields if isinstance(field, ContentField)]


def path_of(key: str) -> Path:
    return settings.HOME / "content" / key[:2] / key


def serve(key: str, media_type: str, download_as: str = "") -> FileResponse:
    """Call it only for an object that `access.reach` returned: a key grants nothing."""
    try:
        file = path_of(key).open("rb")
    except FileNotFoundError:
        raise Http404("This file is missing from the server. See `labelpond audit`.") from None
    return FileResponse(
        file,
        content_type=media_type,
        as_attachment=bool(download_as),
        filename=download_as,
        headers={"Cache-Control": "private, max-age=3600"},
    )


def put(files: Mapping[str, Path]) -> None:
    """Move synced files in by key, within the transaction that saves their references."""
    if not files:
        return
    _lock("pg_advisory_xact_lock_shared")
    targets = {key: path_of(key) for key in files}
    _note_arrival(key for key, target in targets.items() if not target.exists())
    folders = {target.parent for target in targets.values()}
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    for key, source in files.items():
        source.replace(targets[key])
    disk.sync([*folders, settings.HOME / "content", settings.HOME])


def put_written(write: Callable[[Path], object], suffix: str) -> str:
    """Store one small file that a request makes, as `put` does, and return its key."""
    drafts = disk.scratch_folder("drafts")
    drafts.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=drafts) as folder:
        path = Path(folder) / f"draft{suffix}"
        write(path)
        disk.sync([path])
        key = sha256_of(path) + suffix
        put({key: path})
    return key


def stored_keys() -> Iterator[str]:
    """Walk the whole store. Files that Labelpond would not have named so are not part of it."""
    for folder, _, names in os.walk(settings.HOME / "content"):
        prefix = Path(folder).name
        yield from (name for name in names if name[:2] == prefix and KEY.fullmatch(name))


def referenced_keys(among: Sequence[str] | None = None, apps: Apps = installed_apps) -> set[str]:
    """Return the keys that rows refer to. `apps` may hold the models of an earlier release."""
    keys: set[str] = set()
    for model in apps.get_models():
        for name in content_fields(model):
            rows = model._base_manager.order_by().values_list(name, flat=True)
            if among is None:
                keys.update(rows.iterator())
            for part in chunked(among or [], KEYS_PER_QUERY):
                keys.update(rows.filter(**{f"{name}__in": part}))
    return keys - {""}


def release(keys: Iterable[str], kept_for: timedelta = timedelta()) -> None:
    """Have `collect` remove these files, unless something still refers to them by then."""
    for part in chunked([key for key in set(keys) if key], KEYS_PER_QUERY):
        due = timezone.now() + kept_for if kept_for else None
        ReleasedFile.objects.bulk_create(ReleasedFile(key=key, kept_until=due) for key in part)


def collect() -> None:
    """Remove the released files, and those that an interrupted transaction was putting in."""
    due = ReleasedFile.objects.exclude(kept_until__gt=Now()).order_by("pk")
    while released := dict(due.values_list("pk", "key")[:KEYS_PER_QUERY]):
        with transaction.atomic():
            remove_unreferenced(released.values())
            ReleasedFile.objects.filter(pk__in=released).delete()
    for note in arrival_notes():
        with transaction.atomic():
            _lock("pg_advisory_xact_lock")  # so the transaction that wrote the note has ended
            remove_unreferenced(keys_in(note))
            note.unlink(missing_ok=True)


@transaction.atomic
def remove_unreferenced(keys: Collection[str]) -> None:
    _lock("pg_advisory_xact_lock")
    unused = [path_of(key) for key in set(keys) - referenced_keys(list(keys))]
    for path in unused:
        path.unlink(missing_ok=True)
    disk.sync(filter(Path.exists, {path.parent for path in unused}))


def arrival_notes() -> list[Path]:
    """Return the lists of new files whose transactions are under way, or never committed."""
    return list(disk.scratch_folder("arriving").glob("*"))


def keys_in(note: Path) -> list[str]:
    try:
        return KEY.findall(note.read_text())
    except FileNotFoundError:
        return []


def _note_arrival(keys: Iterable[str]) -> None:
    note = disk.scratch_folder("arriving") / uuid4().hex
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text("\n".join(keys))
    disk.sync([note, note.parent])
    transaction.on_commit(partial(note.unlink, missing_ok=True))


def _lock(function: str) -> None:
    """Keep removals and `put` apart until commit. On SQLite every transaction already does."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [LOCK_ID])
