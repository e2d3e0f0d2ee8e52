"""A rescored run: its source's predictions against its own version.

`together` has the ids of the runs whose common part is wanted, or none for all of the source.
"""

from functools import partial, reduce

import numpy as np

from labelpond.annotation.labels import Split
from labelpond.comparison.misses import take_rows
from labelpond.errors import InputError
from labelpond.segmentation.pipeline import score_mask
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.results.annotation.scoring import leak_notes, score_and_publish
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.results.steps.visits import visits_phase
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import run_of

INHERITED_NOTE = "From before the rescore: "


@step("rescore.photos", "Rescoring")
def photos(work: Work, together: list[int]) -> Publish:
    run = run_of(work)
    source, known = Tagging(run.required_source()), run.version.photo_labels
    asked = reduce(np.intersect1d, (_asked(Tagging(each)) for each in _runs(run, together)))
    is_asked, is_test = np.isin(known.photo_ids, asked), known.labels.split == Split.TEST
    is_tagged = np.isin(known.photo_ids, source.photo_ids) & (known.labels.split != Split.TRAIN)
    is_scored = is_asked & is_test
    ids = known.photo_ids[is_scored if together else is_scored | is_tagged]
    if not (covered := np.count_nonzero(is_scored)):
        raise InputError(f"None of the test photos of {str(run.version).lower()} is left to score.")
    places = {pk: row for row, pk in enumerate(source.photo_ids.tolist())}
    rows = np.array([places.get(pk, -1) for pk in ids.tolist()])
    notes = list(leak_notes(source, known.photo_ids[is_scored]))
    if covered < is_test.sum():
        who = "all the compared runs were" if together else "the run was"
        notes.append(
            f"This covers the {covered:,} of {is_test.sum():,} test photos that {who} given."
        )
    if failed := np.count_nonzero(rows < 0):
        notes.append(f"The run failed on {failed:,} of them, which count as misses.")
    notes += [_inherited(note) for note in source.result.notes if note not in notes]
    parts = take_rows(source.prediction, rows)
    return score_and_publish(work, run, parts, ids, source.training_ids, notes=notes)


def _inherited(note: str) -> str:
    """Mark a note as the earlier run's, since its counts are those of the earlier test set."""
    return INHERITED_NOTE + note.removeprefix(INHERITED_NOTE)


def _asked(tagging: Tagging) -> np.ndarray:
    """Return the photos that it tagged, and those that it should have but could not read."""
    known, left_out = tagging.known, {path for path, _ in tagging.result.problems}
    paths = tagging.run.dataset.photos.values_list("pk", "path") if left_out else []
    failed = np.isin(known.photo_ids, [pk for pk, path in paths if path in left_out])
    return np.union1d(
        tagging.photo_ids, known.photo_ids[failed & (known.labels.split != Split.TRAIN)]
    )


@step("rescore.scans", "Planning", own_share=0.001)
def scans(work: Work, together: list[int]) -> None:
    run = run_of(work)
    by_run = (each.cases.values_list("reference__case", flat=True) for each in _runs(run, together))
    asked = set.intersection(*map(set, by_run))
    cases = [{"reference_id": r.pk} for r in run.version.references.all() if r.case_id in asked]
    if not cases:
        raise InputError(f"None of the cases of {str(run.version).lower()} is left to score.")
    work.then(
        Phase("rescore.case", cases, 100),
        visits_phase(run.version.references.select_related("case")),
        Phase("segmentation.summarise", [{}]),
    )


@step("rescore.case", "Rescoring cases")
def case(work: Work, reference_id: int) -> Publish:
    run = run_of(work)
    reference = run.version.references.get(pk=reference_id)
    before = run.required_source().cases.get(reference__case=reference.case_id)
    mask = path_of(before.mask) if before.mask else None
    scored = score_mask(reference.files(), mask, run.scoring, before.outcome.main_contrast)
    error = before.outcome.error or scored.error
    changes = {"metrics": scored.metrics, "lesions": scored.lesions, "change": None, "error": error}
    values = {
        "mask": before.mask,
        "probability": before.probability,
        "picture": before.picture,
        "outcome_json": before.outcome.model_copy(update=changes).model_dump_json(),
    }
    return partial(run.cases.update_or_create, reference=reference, defaults=values)


def _runs(run: Run, together: list[int]) -> list[Run]:
    runs = list(run.dataset.runs.filter(pk__in=together))
    if len(runs) < len(together):
        raise InputError("One of the runs that were being compared has been deleted.")
    return runs or [run.required_source()]
