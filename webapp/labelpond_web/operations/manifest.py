"""A backup's manifest.json, by which a restore knows the backup to be whole."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from labelpond.errors import InputError
from labelpond.files import sha256_of

FORMAT_VERSION = 1
NAME = "manifest.json"
NEWER = "This backup is from a newer Labelpond. Upgrade to restore it."


class BackupManifest(BaseModel):
    format: int
    migrations: list[tuple[str, str]] = []  # each app's latest
    tables: dict[str, str] = {}  # each file's SHA-256; releases up to 0.2.0 wrote none


def write_manifest(folder: Path, migrations: list[tuple[str, str]]) -> None:
    tables = {file.name: sha256_of(file) for file in sorted((folder / "tables").iterdir())}
    manifest = BackupManifest(format=FORMAT_VERSION, migrations=migrations, tables=tables)
    (folder / NAME).write_text(manifest.model_dump_json(indent=1))


def checked_manifest(folder: Path) -> BackupManifest:
    """Read the manifest, and check the tables against it."""
    if not (folder / NAME).is_file():
        raise InputError(f"{folder} is not a Labelpond backup: it has no {NAME}.")
    try:
        manifest = BackupManifest.model_validate_json((folder / NAME).read_bytes())
    except ValidationError:
        raise damaged_backup(f"{NAME} cannot be read") from None
    if manifest.format > FORMAT_VERSION:
        raise InputError(NEWER)
    if not manifest.migrations:
        raise damaged_backup(f"{NAME} lists no migrations")
    for name, sha256 in manifest.tables.items():
        table = folder / "tables" / name
        if not table.is_file() or sha256_of(table) != sha256:
            raise damaged_backup(f"tables/{name} is missing, or is not as it was written")
    return manifest


def damaged_backup(reason: str) -> InputError:
    return InputError(f"Damaged backup: {reason}. Nothing is restored from damaged tables.")
