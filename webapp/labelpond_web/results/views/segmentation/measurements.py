"""The tables of volumes, lesions and change over time, for a whole run or for one patient."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from django.db.models import Max
from django.http import HttpResponse
from django.template.response import TemplateResponse

from labelpond.measures import Metric
from labelpond.segmentation import tables
from labelpond.segmentation.metrics import CONFIDENCE
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.patients import patient_of
from labelpond_web.projects.access import Request
from labelpond_web.results.models import CaseResult
from labelpond_web.results.segmentation.digest import RunCases, cases_of
from labelpond_web.results.segmentation.mends import latest_mends, mended_outcomes
from labelpond_web.results.views.segmentation import charts
from labelpond_web.results.views.segmentation.downloads import finished_run
from labelpond_web.runs.models import Run
from labelpond_web.ui.tables import Column, Row, Table


def _figure(key: str, title: str, meaning: str, decimals: int = 1, **options: Any) -> Column:
    return Column(key, title, Metric(title, meaning, None, decimals), **options)


CASE, REGION = Column("case", "Case"), Column("region", "Region")
VOLUME = _figure("volume_ml", "Volume (ml)", "From the scan's spacing.", 2)
LESION_COLUMNS = [
    REGION,
    _figure("lesion", "Lesion", "Its rank by size, within its case and region.", 0),
    VOLUME,
    Column("place", "Place"),
    _figure("longest_mm", "Longest (mm)", "The longest diameter in an axial slice."),
    _figure("perpendicular_mm", "Perpendicular (mm)", "The longest at right angles to that one."),
    Column("change", "Change"),
    *(_figure(f"{axis}_mm", f"{axis} (mm)", "Its centre.", is_export_only=True) for axis in "xyz"),
]
VISIT_COLUMNS = [
    CASE,
    Column("previous", "Previous visit"),
    _figure("days", "Days", "Since the previous visit, if both are named by date.", 0),
    REGION,
    _figure("previous_ml", "Before (ml)", "At the previous visit.", 2),
    VOLUME,
    _figure("change_ml", "Change (ml)", "Since the previous visit.", 2),
    _figure("change_percent", "Change (%)", "As a share of the previous volume."),
    _figure("new_lesions", "New lesions", "Where the previous visit's mask has nothing.", 0),
    _figure("vanished_lesions", "Vanished", "Previous lesions where this mask has nothing.", 0),
    Column("patient", "Patient", is_export_only=True),
]


def measurements(request: Request, run_id: int) -> HttpResponse:
    run = finished_run(request, run_id)
    cases = cases_of(run)
    mend_ids = run.cases.exclude(edits=None).annotate(last=Max("edits")).values_list("last")
    shows_mends = request.GET.get("masks") != "own"
    volumes, lesions, visits = _rows(run, cases, frozenset(mend_ids if shows_mends else ()))
    columns = [
        CASE,
        Column("patient", "Patient", is_export_only=True),
        *(
            _figure(key, key[0].upper() + key[1:], "From the scan's spacing.")
            for key in (volumes[0].values if volumes else ())
            if key.endswith("(ml)")
        ),
        Column("confidence", CONFIDENCE.title, CONFIDENCE),
        Column("flags", "Flags"),
        *([Column("mended", "Mended")] if mend_ids and shows_mends else []),
    ]
    context = {
        "run": run,
        "cases": cases,
        "mended": len(mend_ids),
        "shows_mends": shows_mends,
        "volumes": Table(request, "volumes", columns, volumes),
        "lesions": lesions and Table(request, "lesions", [CASE, *LESION_COLUMNS], lesions),
        "visits": visits and Table(request, "visits", VISIT_COLUMNS, visits),
    }
    return TemplateResponse(request, "results/segmentation/measurements.html", context)


def patient_measurements(
    request: Request, result: CaseResult, outcomes: Sequence[CaseOutcome]
) -> dict[str, Any]:
    """Return the context of `results/segmentation/patient.html`, given its visits' outcomes."""
    urls = {str(each): each.get_absolute_url() for each in result.visits}
    lesions = [Row(row) for row in tables.lesion_rows(outcomes) if row["case"] == str(result)]
    visits = _linked(tables.visit_rows(outcomes), urls)
    return {
        "lesions": lesions and Table(request, "lesions", LESION_COLUMNS, lesions),
        "visits": visits and Table(request, "visits", VISIT_COLUMNS, visits),
        "course": visits and charts.course(outcomes),
    }


@lru_cache(maxsize=2)
def _rows(run: Run, cases: RunCases, mend_ids: frozenset[object]) -> Sequence[list[Row]]:
    """`mend_ids` tells one state of the run's mends from another."""
    mended = set(map(str, run.cases.exclude(edits=None).select_related("reference__case")))
    changed = _mended_patients(run, cases, mended) if mend_ids else {}
    outcomes = [changed.get(each.case, each) for each in cases.outcomes]
    volumes = (
        row | {"mended": "yes" if row["case"] in mended else ""}
        for row in tables.volume_rows(outcomes)
    )
    kinds = (volumes, tables.lesion_rows(outcomes), tables.visit_rows(outcomes))
    return [_linked(rows, cases.urls) for rows in kinds]


def _mended_patients(run: Run, cases: RunCases, mended: set[str]) -> dict[str, CaseOutcome]:
    """Measure all visits of the patients of these cases, since each is compared with the next."""
    patients = set(map(patient_of, mended))
    ids = [pk for name, pk in cases.ids.items() if patient_of(name) in patients]
    results = (
        run.cases.filter(pk__in=ids)
        .select_related("reference__case")
        .prefetch_related("edits", "mended_outcomes")
    )
    return {each.case: each for each in mended_outcomes(results, latest_mends(results))}


def _linked(rows: Iterable[tables.TableRow], urls: Mapping[str, str]) -> list[Row]:
    return [
        Row(row, urls.get(row["case"], ""), {"previous": urls.get(row.get("previous", ""), "")})
        for row in rows
    ]
