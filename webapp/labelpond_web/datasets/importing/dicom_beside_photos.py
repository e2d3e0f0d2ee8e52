"""Photos that come with DICOM files, whose patients the folders may be named after."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from labelpond.errors import Problem
from labelpond.files import list_files
from labelpond.segmentation.reading.gathering import identities_in
from labelpond.segmentation.reading.identities import Identities
from labelpond_web.datasets.staging import Staging


def hide_patients(staging: Staging) -> Identities | None:
    """Rename the uploaded files and folders that name a patient, since photos' paths are stored.

    Returns None if there is no DICOM. A server folder is not changed: these are links to its files.
    """
    paths = list_files(staging.files)
    if (identities := identities_in(staging.files, paths)) is None:
        return None
    # A server folder's own path may name them too, so its photos are copied as an upload's are.
    staging.write("source", staging.read("source") | {"folder": ""})
    every = {each for path in map(Path, paths) for each in (path, *path.parents)}
    taken = {path.stem for path in every}
    codes = (code for number in count(1) if (code := f"hidden-{number}") not in taken)
    stems: dict[str, str] = {}  # so that a photo and its sidecar keep the same name
    for path in sorted(every, key=lambda path: (-len(path.parts), path)):
        if identities.appear_in(path.name):
            old = staging.files / path
            suffix = "".join(s for s in path.suffixes[-2:] if _is_suffix(s, identities))
            stem = path.name.removesuffix(suffix)
            new = stems[stem] = stems.get(stem) or next(codes)
            old.rename(old.with_name(new + suffix))
    skipped = [Problem(*pair) for pair in staging.read("skipped", [])]
    staging.write("skipped", [(p.path, p.reason) for p in redacted(skipped, identities)])
    return identities


def redacted(problems: Sequence[Problem], identities: Identities) -> list[Problem]:
    def hide(text: str) -> str:
        return " ".join(map(identities.redact, text.split(" ")))

    return [replace(p, path=identities.redact(p.path), reason=hide(p.reason)) for p in problems]


def _is_suffix(ending: str, identities: Identities) -> bool:
    return ending[1:].isalpha() and len(ending) <= 5 and not identities.appear_in(ending)
