"""The tables that a lab reports: volumes, lesions and change over time.

Each is a list of rows by column. The command line writes them, and the site shows them.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.patients import patient_name

TableRow = dict[str, Any]

LESION_COLUMNS = (
    *("case", "region", "lesion", "volume_ml", "place", "x_mm", "y_mm", "z_mm"),
    *("longest_mm", "perpendicular_mm", "change"),
)
VISIT_COLUMNS = (
    *("patient", "case", "previous", "days", "region", "previous_ml", "volume_ml"),
    *("change_ml", "change_percent", "new_lesions", "vanished_lesions"),
)
BRAIN_COLUMN = "brain (ml)"


def volume_rows(outcomes: Sequence[CaseOutcome]) -> Iterator[TableRow]:
    """Yield a row for each case, with a column for each region. A failed case's are empty."""
    regions = dict.fromkeys(region for outcome in outcomes for region in outcome.metrics)
    for outcome in outcomes:
        yield {
            "case": outcome.case,
            "patient": patient_name(outcome.case),
            BRAIN_COLUMN: outcome.brain_ml,
            **{f"{region} (ml)": outcome.volume_ml(region) for region in regions},
            "confidence": outcome.confidence,
            "flags": "; ".join(outcome.flags),
        }


def lesion_rows(outcomes: Sequence[CaseOutcome]) -> Iterator[TableRow]:
    """Yield a row for each lesion. Its `change` is known if its other visits are among these."""
    next_visits = {each.change.previous: each.change for each in outcomes if each.change}
    for outcome in outcomes:
        for region, lesions in outcome.lesions.items():
            since, until = (
                change.lesions.get(region) if change else None
                for change in (outcome.change, next_visits.get(outcome.case))
            )
            for number, lesion in enumerate(lesions, start=1):
                changes = []
                if since and number in since.new:
                    changes.append("new")
                if until and number in until.vanished:
                    changes.append("gone at the next visit")
                place = (lesion.place, *lesion.centre_mm)
                diameters = (lesion.longest_mm, lesion.perpendicular_mm)
                values = (outcome.case, region, number, lesion.volume_ml, *place, *diameters)
                yield dict(zip(LESION_COLUMNS, (*values, "; ".join(changes)), strict=True))


def visit_rows(outcomes: Sequence[CaseOutcome]) -> Iterator[TableRow]:
    """Yield a row for each region of each case whose previous visit is among these."""
    by_name = {outcome.case: outcome for outcome in outcomes}
    for outcome in outcomes:
        if not (change := outcome.change) or change.previous not in by_name:
            continue
        for region in outcome.metrics:
            before, after = by_name[change.previous].volume_ml(region), outcome.volume_ml(region)
            if before is None or after is None:
                continue
            lesions = change.lesions.get(region)
            yield {
                "patient": patient_name(outcome.case),
                "case": outcome.case,
                "previous": change.previous,
                "days": change.days,
                "region": region,
                "previous_ml": before,
                "volume_ml": after,
                "change_ml": after - before,
                "change_percent": 100 * (after - before) / before if before else None,
                "new_lesions": len(lesions.new) if lesions else None,
                "vanished_lesions": len(lesions.vanished) if lesions else None,
            }
