"""Labels as a record for each photo, with the same fields in every format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from labelpond.annotation.labels import Answer, Labels, Split
from labelpond.annotation.reading import marks
from labelpond.annotation.reading.headings import KEY, SPLIT, SPLIT_TICKS, means, plain
from labelpond.progress import Progress, unreported

PHOTOS_PER_CHUNK = 500
PARTS = {Split.UNLABELLED: "", Split.TRAIN: "train", Split.TEST: "test"}
OTHER_ANSWERS = (Answer.UNKNOWN, Answer.ABSENT, Answer.NO)  # in a tie, the earlier goes unlisted


class ExportedSource(IntEnum):
    """A tag with no source came from an import."""

    PERSON = 1
    ACCEPTED = 2  # a run proposed it, and a person agreed


SOURCE_FIELDS = {
    ExportedSource.PERSON: marks.FROM_PERSON,
    ExportedSource.ACCEPTED: marks.FROM_ACCEPTED,
}


@dataclass(frozen=True, slots=True)
class PhotoRecord:
    photo: str
    labels: list[str]  # paths such as `animal|cat`, without the parents that they imply
    part: str
    unlisted: str
    lists: dict[str, list[str]]  # by the fields of `marks`, where they are not empty
    metadata: Mapping[str, str]

    @property
    def is_blank(self) -> bool:
        return not (self.labels or self.lists) and self.unlisted == "unknown"


@dataclass(frozen=True)
class LabelExport:
    """An export has a row for each photo, and `sources` and `run_tags` a column for each concept.

    A run's tags count only where people have answered neither yes nor no.
    """

    photos: Sequence[str]
    labels: Labels
    sources: sparse.csr_array | None = None  # int8 `ExportedSource`s
    run_tags: sparse.csr_array | None = None  # bool
    metadata: Sequence[Mapping[str, str]] = ()

    @property
    def paths(self) -> tuple[str, ...]:
        return self.labels.tree.path_names

    @cached_property
    def list_fields(self) -> list[str]:
        """Return the lists that any photo needs. Finding them takes a pass over the labels."""
        used = {field for record in self.records() for field in record.lists}
        return [field for field in marks.LIST_FIELDS if field in used]

    @cached_property
    def metadata_fields(self) -> dict[str, str]:
        """Give each metadata field a heading that no reader takes for one of the other fields."""
        names = dict.fromkeys(name for own in self.metadata for name in own)
        return {name: f"meta {name}" if _is_reserved(name) else name for name in names}

    def records(self, progress: Progress = unreported) -> Iterator[PhotoRecord]:
        for start in range(0, len(self.photos), PHOTOS_PER_CHUNK):
            progress(start / len(self.photos))
            yield from self._chunk(slice(start, start + PHOTOS_PER_CHUNK))

    def fields_of(self, record: PhotoRecord) -> dict[str, str | list[str]]:
        """Give all of a record but its photo and labels, with the same keys for every record."""
        return {
            marks.SPLIT: record.part,
            marks.UNLISTED: record.unlisted,
            **{field: record.lists.get(field, []) for field in self.list_fields},
            **{key: record.metadata.get(name, "") for name, key in self.metadata_fields.items()},
        }

    @cached_property
    def _defaults(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the commonest answer in each row of the defaults, and bools for the exceptions."""
        labels, count = self.labels, len(self.labels.defaults)
        nothing = sparse.csr_array((count, len(self.paths)), dtype=np.int8)
        split = np.zeros(count, np.uint8)
        answers = Labels(labels.tree, nothing, split, labels.defaults, np.arange(count)).answers()
        uses = [np.count_nonzero(answers == answer, axis=1) for answer in OTHER_ANSWERS]
        commonest = np.array(OTHER_ANSWERS, np.int8)[np.argmax(uses, axis=0)]
        return commonest, answers != commonest[:, None]

    @cached_property
    def _roots(self) -> np.ndarray:
        tree = self.labels.tree
        return np.array([[own, *tree.ancestors(own)][-1] for own in range(len(tree))], int)

    def _listed_answers(self, labels: Labels) -> dict[Answer, sparse.csr_array]:
        """Mark the cells, photos by concepts, that have each answer but are not `unlisted`.

        Only the concepts that can differ are looked at, so that the cost follows the labels.
        """
        commonest, is_exception = self._defaults
        is_related = np.isin(self._roots, self._roots[labels.stated.indices])
        columns = np.flatnonzero(is_related | is_exception[np.unique(labels.default_rows)].any(0))
        answers = labels.answers(columns)
        rows, places = np.nonzero(answers != commonest[labels.default_rows, None])
        cells = (answers[rows, places], (rows, columns[places]))
        listed = sparse.csr_array(cells, labels.stated.shape)
        return {answer: listed == answer for answer in Answer}

    def _chunk(self, rows: slice) -> Iterator[PhotoRecord]:
        labels = self.labels.take(rows)
        listed, tags = self._listed_answers(labels), labels.stated == Answer.YES
        unlisted = self._defaults[0][labels.default_rows]
        cells = {field: listed[answer] for answer, field in marks.ANSWER_FIELDS.items()}
        if self.sources is not None:
            for source, field in SOURCE_FIELDS.items():
                cells[field] = tags.multiply(self.sources[rows] == source)
        if self.run_tags is not None:
            proposed, answered = self.run_tags[rows], listed[Answer.YES] + listed[Answer.NO]
            by_default = proposed.multiply((unlisted != Answer.NO)[:, None]).tocsr()
            by_listing = proposed.multiply(listed[Answer.UNKNOWN] + listed[Answer.ABSENT])
            cells[marks.FROM_RUN] = (by_listing + by_default) > answered
            tags = tags + cells[marks.FROM_RUN]
        lists = {field: self._names(own) for field, own in cells.items()}
        for row, (photo, names) in enumerate(
            zip(self.photos[rows], self._names(tags), strict=True)
        ):
            yield PhotoRecord(
                photo,
                names,
                PARTS[labels.split[row]],
                marks.ANSWER_WORDS[unlisted[row]],
                {field: own[row] for field, own in lists.items() if own[row]},
                self.metadata[rows.start + row] if self.metadata else {},
            )

    def _names(self, cells: sparse.sparray) -> list[list[str]]:
        cells = sparse.csr_array(cells, copy=True)
        cells.eliminate_zeros()
        cells.sort_indices()
        names = list(map(self.paths.__getitem__, cells.indices.tolist()))
        return [names[start:end] for start, end in pairwise(cells.indptr.tolist())]


def _is_reserved(name: str) -> bool:
    own = map(plain, (marks.LABELS, marks.UNLISTED, *marks.LIST_FIELDS, *SPLIT_TICKS))
    return means(KEY, name) or means(SPLIT, name) or plain(name) in own
