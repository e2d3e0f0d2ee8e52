"""What Labelpond's exports say beside a photo's tags, in the same fields in every format."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from labelpond.annotation.labels import Answer
from labelpond.annotation.reading.sheet import Entry
from labelpond.errors import InputError

LABELS, SPLIT = "labels", "split"
UNLISTED = "unlisted"  # the answer for each concept that no other field lists
ANSWER_WORDS = {Answer.NO: "no", Answer.ABSENT: "absent", Answer.UNKNOWN: "unknown"}
ANSWER_FIELDS = {Answer.NO: "answered_no", Answer.ABSENT: "absent", Answer.UNKNOWN: "unknown"}
# These list those of `labels` that did not come from an import.
FROM_PERSON, FROM_ACCEPTED, FROM_RUN = "from_person", "from_accepted", "from_run"
LIST_FIELDS = (*ANSWER_FIELDS.values(), FROM_PERSON, FROM_ACCEPTED, FROM_RUN)

ANSWERS_BY_WORD = {word: answer for answer, word in ANSWER_WORDS.items()}


def with_marks(entry: Entry, unlisted: str, lists: Mapping[str, Sequence[str]]) -> Entry:
    """Add the other answers to an entry, and set a run's tags apart from its labels."""
    if unlisted and unlisted.lower() not in ANSWERS_BY_WORD:
        raise InputError(f"{entry.photo} has {unlisted!r} as {UNLISTED!r}. Use no or unknown.")
    from_run = set(lists.get(FROM_RUN, ()))
    return replace(
        entry,
        tags=tuple(tag for tag in entry.tags if tag not in from_run),
        run_tags=tuple(tag for tag in entry.tags if tag in from_run),
        answers=tuple(
            (tag, answer) for answer, field in ANSWER_FIELDS.items() for tag in lists.get(field, ())
        ),
        unlisted=ANSWERS_BY_WORD.get(unlisted.lower()),
    )
