"""Hashes that tell one network's weights from another's."""

import hashlib
import uuid
from collections.abc import Sequence
from pathlib import Path

from labelpond.files import sha256_of
from labelpond.home import home_folder

SAMPLED_BYTES = 2**20


def hash_of_weights(files: Sequence[Path]) -> str:
    """Return the SHA-256 of a single file, or that of the shards' hashes."""
    hashes = [_remembered_hash(file) for file in sorted(files)]
    return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()


def hash_of_ends(file: Path) -> str:
    """Return the short hash of the first and last MiB, which models of release 0.2.0 recorded."""
    with file.open("rb") as opened:
        start = opened.read(SAMPLED_BYTES)
        opened.seek(max(0, file.stat().st_size - SAMPLED_BYTES))
        return hashlib.sha256(start + opened.read()).hexdigest()[:12]


def _remembered_hash(file: Path) -> str:
    """Return the file's SHA-256.

    Hashing a gigabyte takes seconds, so it is done once for each state of the file.
    """
    status = file.stat()
    state = repr((file.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    memo = home_folder() / "weights" / "hashes" / hashlib.sha256(state.encode()).hexdigest()
    if not memo.exists():
        write_whole(memo, sha256_of(file))
    return memo.read_text()


def write_whole(path: Path, text: str) -> None:
    """Write so that another process sees all of the text or no file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{uuid.uuid4().hex}.draft")
    draft.write_text(text)
    draft.replace(path)
