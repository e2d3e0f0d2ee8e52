"""Where files wait between their upload and the end of their import.

Until they are read, any of their names may be a patient's. So names are kept here and not in the
database, and the whole folder goes when the import ends.
"""

import json
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction

from labelpond_web.jobs import disk


def staging_root() -> Path:
    return disk.scratch_folder("uploads")


@dataclass(frozen=True)
class JsonFolder:
    folder: Path

    def read(self, name: str, default: Any = None) -> Any:
        try:
            return json.loads((self.folder / f"{name}.json").read_bytes())
        except FileNotFoundError:
            return default

    def write(self, name: str, value: Any) -> None:
        self.folder.mkdir(exist_ok=True)
        draft = self.folder / uuid4().hex
        draft.write_text(json.dumps(value))
        draft.replace(self.folder / f"{name}.json")


class Staging(JsonFolder):
    def __init__(self, key: UUID) -> None:
        super().__init__(staging_root() / str(key))

    @property
    def stream(self) -> Path:
        """Return the uploaded files' bytes, end to end."""
        return self.folder / "stream"

    @property
    def files(self) -> Path:
        """Return the unpacked files, or links to those of a server folder."""
        return self.folder / "files"

    @property
    def plan(self) -> JsonFolder:
        """Return how the files were read: what the preview shows, and the import follows."""
        return JsonFolder(self.folder / "plan")

    def create(self, title: str, server_folder: str = "") -> None:
        self.folder.mkdir(parents=True)
        self.write("source", {"title": title, "folder": server_folder})

    def write(self, name: str, value: Any) -> None:
        """Write it durably, since a row that relies on it may be committed next."""
        super().write(name, value)
        disk.sync([self.folder / f"{name}.json", self.folder, staging_root()])

    def adopt(self, path: Path) -> None:
        """Move a step's file or folder in, and leave the one it replaces for the step to clear."""
        target = self.folder / path.name
        if target.is_dir():
            target.rename(path.with_name(f"replaced-{path.name}"))
        path.replace(target)
        disk.sync([self.folder])

    def remove_stream(self) -> None:
        transaction.on_commit(partial(self.stream.unlink, missing_ok=True))

    def remove(self) -> None:
        transaction.on_commit(partial(shutil.rmtree, self.folder, ignore_errors=True))
