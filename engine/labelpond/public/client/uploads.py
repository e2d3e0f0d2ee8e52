"""Sending files as one stream of chunks, from wherever an earlier attempt stopped."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any

from labelpond.errors import InputError
from labelpond.files import list_files
from labelpond.public.client.connection import Connection
from labelpond.public.display import progress_bars

BYTES_PER_CHUNK = 8 * 2**20


class FileStream:
    """The bytes of a file, or of all the files in a folder one after another."""

    def __init__(self, path: Path) -> None:
        path = path.absolute()
        inner = list_files(path) if path.is_dir() else [""]
        self.paths = [path / name for name in inner]
        self.manifest = [
            {
                "path": file.relative_to(path.parent).as_posix(),
                "size": (status := file.stat()).st_size,
                "modified": status.st_mtime,
            }
            for file in self.paths
        ]
        self.starts = [0, *accumulate(file.stat().st_size for file in self.paths)]

    def read(self, offset: int) -> bytes:
        """Return the chunk that starts at this offset."""
        chunk, end = bytearray(), min(offset + BYTES_PER_CHUNK, self.starts[-1])
        while (at := offset + len(chunk)) < end:
            index = bisect_right(self.starts, at) - 1
            wanted = min(end, self.starts[index + 1]) - at
            with self.paths[index].open("rb") as file:
                file.seek(at - self.starts[index])
                if len(part := file.read(wanted)) < wanted:
                    raise InputError(f"{self.paths[index]} changed during the upload.")
            chunk += part
        return bytes(chunk)


def send(connection: Connection, project_id: int, path: Path, options: Mapping[str, Any]) -> int:
    """Upload a file or folder, and return the id of the import that this starts."""
    stream = FileStream(path)
    body = {"files": stream.manifest, **options}
    upload = connection.call("POST", f"/projects/{project_id}/uploads", body)
    with progress_bars(connection.shows_progress) as stages:
        progress = stages("Uploading")
        while upload["import_id"] is None:
            offset = upload["received"]
            progress(offset / max(1, upload["size"]))
            chunk = stream.read(offset)
            upload = connection.call("PUT", f"/uploads/{upload['id']}", chunk, offset=offset)
    return upload["import_id"]
