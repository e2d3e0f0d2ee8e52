"""A zip that is sent while it is written, so that a dataset of any size needs no room on disk."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

BLOCK_BYTES = 1 << 20


class _Outbox(io.RawIOBase):
    def __init__(self) -> None:
        self._content = bytearray()

    def write(self, data: Any) -> int:
        self._content += data
        return len(data)

    def take(self, at_least: int) -> Iterator[bytes]:
        if len(self._content) >= at_least:
            content, self._content = self._content, bytearray()
            yield bytes(content)


def zip_stream(members: Iterable[tuple[str, Path | bytes]]) -> Iterator[bytes]:
    """Nothing is compressed, since photos and scans are so already."""
    outbox = _Outbox()
    with ZipFile(outbox, "w") as archive:
        for name, source in members:
            if isinstance(source, bytes):
                archive.writestr(name, source)
            else:
                info = ZipInfo.from_file(source, name, strict_timestamps=False)
                info.external_attr = 0o644 << 16  # the store's own files are private
                with source.open("rb") as file, archive.open(info, "w") as member:
                    while block := file.read(BLOCK_BYTES):
                        member.write(block)
                        yield from outbox.take(BLOCK_BYTES)
            yield from outbox.take(BLOCK_BYTES)
    yield from outbox.take(1)
