"""The content store: every lasting file, named by its SHA-256 and an optional suffix.

A `ContentField` on any model is a reference. `collect` removes files that have none.
"""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import connection, models, transaction
from django.http import FileResponse

from labelpond.files import sha256_of
from labelpond.parallel import chunked

LOCK_ID = 0x1ABE1


class ContentField(models.CharField):
    """The key of a stored file, or empty."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{"max_length": 80, "db_index": True, **options})


def path_of(key: str) -> Path:
    return settings.HOME / "content" / key[:2] / key


def serve(key: str, media_type: str, download_as: str = "") -> FileResponse:
    """Call it only for an object that `access.reach` returned: a key grants nothing."""
    return FileResponse(
        path_of(key).open("rb"),
        content_type=media_type,
        as_attachment=bool(download_as),
        filename=download_as,
        headers={"Cache-Control": "private, max-age=3600"},
    )


def put(files: Mapping[str, Path]) -> None:
    """Move files in by key, within the transaction that saves their references."""
    _lock("pg_advisory_xact_lock_shared")
    for key, source in files.items():
        path_of(key).parent.mkdir(parents=True, exist_ok=True)
        source.replace(path_of(key))


def put_written(write: Callable[[Path], object], suffix: str) -> str:
    """`put` for one small file that a request makes. Returns its key."""
    with tempfile.TemporaryDirectory(dir=settings.HOME) as folder:
        path = Path(folder) / f"draft{suffix}"
        write(path)
        key = sha256_of(path) + suffix
        put({key: path})
    return key


def stored_keys() -> Iterator[str]:
    for _, _, names in os.walk(settings.HOME / "content"):
        yield from names


def referenced_keys(among: Sequence[str] | None = None) -> set[str]:
    keys: set[str] = set()
    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, ContentField):
                lookup = {} if among is None else {f"{field.name}__in": among}
                keys.update(model._base_manager.filter(**lookup).values_list(field.name, flat=True))
    return keys - {""}


def collect() -> None:
    for suspects in chunked(list(set(stored_keys()) - referenced_keys()), 500):
        with transaction.atomic():
            _lock("pg_advisory_xact_lock")
            for key in set(suspects) - referenced_keys(suspects):
                path_of(key).unlink(missing_ok=True)


def _lock(function: str) -> None:
    """Keep `collect` and `put` apart until commit. On SQLite every transaction already does."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [LOCK_ID])
