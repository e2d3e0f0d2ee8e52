"""A run's cases as they are with their mended masks."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Protocol

from labelpond.errors import InputError
from labelpond.segmentation.outcome import CaseOutcome, Flag
from labelpond.segmentation.pipeline import SegmentedCase, change_between, score_mask
from labelpond.segmentation.schema import LabelSchema
from labelpond_web.jobs.store import path_of
from labelpond_web.results.models import CaseResult

ABOUT_THE_RUNS_MASK = (Flag.EMPTY_MASK, Flag.UNSTEADY_OUTLINE)


class Mend(Protocol):
    """What is needed here of the viewer's `MaskEdit`."""

    @property
    def pk(self) -> int: ...

    @property
    def mask(self) -> str: ...

    @property
    def schema(self) -> LabelSchema: ...


def mended_outcomes(
    results: Iterable[CaseResult], mends: Mapping[int, Mend | None]
) -> list[CaseOutcome]:
    """Give each result's outcome with these mends, which are keyed by the results' ids.

    A mend also changes how the next visit compares, if that is among the results.
    """
    by_name = {str(each): each for each in results}
    return [_outcome(result, by_name, mends) for result in by_name.values()]


def latest_mends(results: Iterable[CaseResult]) -> dict[int, Mend | None]:
    return {each.pk: next(iter(each.edits.all()), None) for each in results}


def _outcome(
    result: CaseResult, by_name: Mapping[str, CaseResult], mends: Mapping[int, Mend | None]
) -> CaseOutcome:
    outcome, change = result.outcome, result.outcome.change
    previous = by_name.get(change.previous) if change else None
    own, earlier = mends.get(result.pk), mends.get(previous.pk) if previous else None
    if not (own or earlier):
        return outcome
    ids = own.pk if own else 0, earlier.pk if earlier else 0
    for stored in result.mended_outcomes.all():
        if (stored.mend_id, stored.previous_mend_id) == ids:
            return CaseOutcome.model_validate_json(stored.outcome_json)
    try:
        outcome = _measured(result, own) if own else outcome
        if change and previous:
            visits = _segmented(previous, earlier), _segmented(result, own)
            change = change_between(*visits, change.transform)
    except InputError as error:  # not stored, since a scan in a server folder may come back
        return CaseOutcome(case=str(result), error=str(error))
    outcome = outcome.model_copy(update={"change": change})
    result.mended_outcomes.get_or_create(
        mend_id=ids[0],
        previous_mend_id=ids[1],
        defaults={"outcome_json": outcome.model_dump_json()},
    )
    return outcome


def _measured(result: CaseResult, mend: Mend) -> CaseOutcome:
    """It is scored by the rules of its run. The run's confidence says nothing about it."""
    case, before = _segmented(result, mend), result.outcome
    scored = score_mask(case.files, case.mask_path, case.scoring, case.contrast)
    if scored.error:
        raise InputError(scored.error)
    flags = [flag for flag in before.flags if flag not in ABOUT_THE_RUNS_MASK]
    return scored.model_copy(update={"flags": flags, "brain_ml": before.brain_ml})


def _segmented(result: CaseResult, mend: Mend | None) -> SegmentedCase:
    case = result.segmented()
    if mend is None:
        return case
    scoring = case.scoring.model_copy(update={"masks": mend.schema})
    return replace(case, mask_path=path_of(mend.mask), scoring=scoring)
