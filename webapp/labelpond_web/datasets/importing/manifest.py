"""What a client says that it will send: files whose bytes follow one another in this order."""

import json
from collections import Counter
from pathlib import PurePosixPath
from typing import NamedTuple

from django.utils.crypto import salted_hmac

from labelpond.archives import safe_name
from labelpond.errors import InputError
from labelpond.limits import limits

ARCHIVE_SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")
LARGEST_BYTES = 200 * 10**6  # as JSON


class ManifestEntry(NamedTuple):
    path: str
    size: int
    modified: float  # in any unit: a file that was edited must not continue its old upload


def checked(entries: list[ManifestEntry]) -> list[ManifestEntry]:
    """The entries with their paths in normal form."""
    size = sum(entry.size for entry in entries)
    limits().check("files", len(entries), f"The upload has {len(entries):,} files")
    limits().check("upload_bytes", size, f"The upload has {size:,} bytes")
    entries = [entry._replace(path=safe_name(entry.path)) for entry in entries]
    if any(entry.size < 0 or not entry.path for entry in entries):
        raise InputError("Every file needs a name and a size.")
    if not size:
        raise InputError("There is nothing to upload: no files, or only empty ones.")
    path, count = Counter(entry.path for entry in entries).most_common(1)[0]
    if count > 1:
        raise InputError(f"Two of the files are named {path!r}. Drop the folder that holds both.")
    return entries


def fingerprint(entries: list[ManifestEntry]) -> str:
    """Keyed, so that it cannot confirm a guess at a name."""
    return salted_hmac("upload", json.dumps(entries), algorithm="sha256").hexdigest()


def title(entries: list[ManifestEntry]) -> str:
    tops = list(dict.fromkeys(PurePosixPath(entry.path).parts[0] for entry in entries))
    return tops[0] if len(tops) == 1 else f"{tops[0]} and {len(tops) - 1:,} more"


def archive_stem(name: str) -> str | None:
    """The name without its suffix, or None if that is not an archive's."""
    suffix = next((each for each in ARCHIVE_SUFFIXES if name.lower().endswith(each)), None)
    return name[: -len(suffix)] if suffix else None
