"""What must be said wherever a run's figures are shown: in reports, rescores and comparisons."""

from collections import Counter
from collections.abc import Iterable, Sequence

from labelpond.segmentation.methods.trained.model import SEEN
from labelpond.segmentation.scoring import IN_PIXELS
from labelpond_web.results.models import AnnotationResult
from labelpond_web.ui.tags import counted

COMMONEST_NOTES = 5
ALWAYS_NOTED = (SEEN, IN_PIXELS)  # these change what the figures mean


def photo_notes(result: AnnotationResult) -> list[str]:
    notes = list(result.notes)
    if result.problems:
        notes.append(
            f"It left out {counted(len(result.problems), 'photos')} that it could not use."
        )
    if result.unseen:
        unseen = counted(len(result.unseen), "concepts")
        notes.append(f"Its means leave out {unseen} of the test photos, which it does not know.")
    return notes


def case_notes(notes_by_case: Iterable[Sequence[str]]) -> list[str]:
    """Return the cases' commonest and gravest notes, each with its number of cases."""
    counts = Counter(note for notes in notes_by_case for note in notes)
    grave = [(note, counts.pop(note)) for note in ALWAYS_NOTED if note in counts]
    shown = grave + counts.most_common(COMMONEST_NOTES)
    return [f"{counted(count, 'cases')}: {note}" for note, count in shown]
