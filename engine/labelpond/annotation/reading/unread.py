"""Files that seem to hold labels, though no reader understood them."""

import re
from collections.abc import Sequence

from labelpond.annotation.reading.formats.candidates import LabelCandidates, stem_of
from labelpond.annotation.reading.photos import has_photo_suffix
from labelpond.annotation.reading.text import read_start
from labelpond.errors import Problem

TEXTS = (
    ".csv",
    ".tsv",
    ".tab",
    ".txt",
    ".json",
    ".jsonl",
    ".xml",
    ".xmp",
    ".yaml",
    ".yml",
    ".tags",
)
TABLES = (".xls", ".xlsx", ".xlsm", ".ods", ".numbers", ".parquet", ".arrow", ".mat", ".pkl")
WORD = re.compile(r"[\w./\\-]+")
FEWEST_OWN_FILES = 0.25  # as a share of the photos: one damaged sidecar is no label set
SAMPLED_FILES = 50


def unread_labels(candidates: LabelCandidates, problems: Sequence[Problem]) -> Problem | None:
    """Find the problem of a table, a file that names photos, or many that are named for them."""
    texts = [each for each in problems if each.path.lower().endswith((*TEXTS, ".caption"))]
    own = [each for each in texts if candidates.index.has(stem_of(each.path))]
    if own and len(own) >= FEWEST_OWN_FILES * len(candidates.photos):
        return own[0]
    tables = [each for each in problems if each.path.lower().endswith(TABLES)]
    others = [each for each in texts if not candidates.index.has(stem_of(each.path))]
    naming = (each for each in others[:SAMPLED_FILES] if _names_photos(candidates, each.path))
    return next(iter(tables), None) or next(naming, None)


def _names_photos(candidates: LabelCandidates, name: str) -> bool:
    words = set(WORD.findall(read_start(candidates.folder / name).decode(errors="replace")))
    # Small numbers and single letters occur anywhere, and name photos only by chance.
    telling = (word for word in words if has_photo_suffix(word) or len(word) > 4)
    return sum(map(candidates.index.has, telling)) > 1
