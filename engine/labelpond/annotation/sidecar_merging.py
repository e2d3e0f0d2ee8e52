"""Merging a downloaded label file into the sidecars beside the photos."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from labelpond.annotation.reading import ReadingOptions, list_photos, marks
from labelpond.annotation.reading.given import given_sources
from labelpond.annotation.reading.keywords import Keywords, joined
from labelpond.annotation.reading.matching import PhotoIndex
from labelpond.annotation.reading.sheet import Entry
from labelpond.annotation.xmp import Naming, write_sidecars
from labelpond.errors import Problem


@dataclass(frozen=True)
class MergeReport:
    photos: int  # that have tags in the file
    run_tags: int  # that are marked as a run's
    problems: list[Problem]


def merge_into_sidecars(
    root: Path, labels: Path, naming: Naming = "photo.jpg.xmp", are_by_people: bool = False
) -> MergeReport:
    """Add the tags in `labels` to the sidecars of the photos under `root`, and remove none.

    An export says which of its tags are a run's. In any other file all are, unless `are_by_people`.
    """
    index = PhotoIndex(list_photos(root))
    found = given_sources(root, index, labels, None, ReadingOptions())
    problems, keywords = list(found.problems), defaultdict(list)
    for source in found.sources:
        problems += source.matched.problems
        for row, entry in source.matched.entries:
            if entry.tags or entry.run_tags:
                keywords[index.photos[row]].append(_keywords(entry, are_by_people))
    tagged = {photo: joined(own) for photo, own in keywords.items()}
    problems += write_sidecars(root, root, tagged.items(), naming)
    run_tags = sum(len(own.tags) - len(own.by_people) for own in tagged.values())
    return MergeReport(len(tagged), run_tags, problems)


def _keywords(entry: Entry, are_by_people: bool) -> Keywords:
    tags = entry.tags + entry.run_tags
    is_export = entry.unlisted is not None
    return Keywords(
        tags, {marks.FROM_RUN: list(entry.run_tags if is_export or are_by_people else tags)}
    )
