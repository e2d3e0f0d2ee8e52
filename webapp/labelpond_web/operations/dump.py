"""The database as JSON lines that load into SQLite or PostgreSQL, in this or a later release."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps.registry import Apps
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model

from labelpond_web.operations.manifest import damaged_backup

# Remade by Django, or meaningless on another machine.
LEFT_OUT = {
    "auth.group_permissions",
    "auth.permission",
    "auth.user_user_permissions",
    "contenttypes.contenttype",
    "jobs.releasedfile",
    "jobs.worker",
    "operations.installation",
    "projects.loginattempt",
    "sessions.session",
    "ui.submission",
}
ROWS_PER_BATCH = 2000


@contextmanager
def snapshot() -> Iterator[None]:
    """Let the queries within see one moment of the database, without blocking any writer."""
    is_postgres = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        # Not `atomic`, which on SQLite would take the write lock.
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if is_postgres else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def write_tables(apps: Apps, folder: Path) -> None:
    """Write a file for each table: a line of column names, then a line for each row."""
    folder.mkdir(exist_ok=True)
    for model in _models(apps):
        columns = [field.attname for field in model._meta.concrete_fields]
        rows = model._base_manager.order_by("pk").values_list(*columns).iterator()
        with _file(folder, model).open("w", encoding="ascii") as file:
            print(json.dumps(columns), file=file)
            file.writelines(json.dumps(row, default=_as_text) + "\n" for row in rows)


@transaction.atomic
def read_tables(apps: Apps, folder: Path) -> None:
    """Load the rows. `apps` holds throwaway models of the tables as they were when written."""
    for model in _models(apps):
        try:
            _read_table(model, _file(folder, model))
        except (FileNotFoundError, ValueError, KeyError, ValidationError):
            raise damaged_backup(f"tables/{_file(folder, model).name} cannot be read") from None
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), _models(apps)):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")  # or it plans queries as for empty tables, until it notices


def _read_table(model: type[Model], path: Path) -> None:
    fields: dict[str, Any] = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        field.auto_now = field.auto_now_add = False
    with path.open(encoding="ascii") as file:
        columns = json.loads(file.readline())
        while lines := file.readlines(ROWS_PER_BATCH * 500):
            rows = (zip(columns, json.loads(line), strict=True) for line in lines)
            objects = (model(**{k: fields[k].to_python(v) for k, v in row}) for row in rows)
            model._base_manager.bulk_create(objects, ROWS_PER_BATCH)


def _as_text(value: object) -> str:
    """Return the form that its field's `to_python` reads back."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _models(apps: Apps) -> list[type[Model]]:
    every = apps.get_models(include_auto_created=True)
    return [model for model in every if model._meta.label_lower not in LEFT_OUT]


def _file(folder: Path, model: type[Model]) -> Path:
    return folder / f"{model._meta.label_lower}.jsonl"
