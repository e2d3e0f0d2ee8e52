"""A segmentation run's table of cases, whose order Previous and Next follow on a case's page."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from urllib.parse import urlencode

from labelpond.measures import Metric
from labelpond.segmentation.metrics import CONFIDENCE, METRICS
from labelpond.segmentation.outcome import CaseOutcome
from labelpond_web.projects.access import Request
from labelpond_web.results.models import CaseResult
from labelpond_web.results.segmentation.digest import RunCases, cases_of
from labelpond_web.runs.models import Run
from labelpond_web.ui.tables import Column, Row, Table, metric_columns

STATUS_STYLES = {"failed": "error", "missed": "error", "did not converge": "warning"}
EXTRAS = [
    Column("confidence", CONFIDENCE.title, CONFIDENCE),
    Column("flags", "Flags"),
    Column("fold", "Fold", Metric("Fold", "The fold that held the case out.", None, 0)),
    Column("status", "Status"),
    Column("mended", "Mended"),
    Column("region", "Region", is_export_only=True),
    Column("notes", "Notes", is_export_only=True),
]


@dataclass(frozen=True, eq=False)
class CaseRows:
    """One region's rows, whatever the table's order and filter. Requests share them."""

    rows: list[Row]
    extras: list[Column]  # those of `EXTRAS` that some case fills
    misses: int
    mended: int

    def table(self, request: Request, keys: Iterable[str], sort: str) -> Table:
        """Show these metrics. Each row on the page links to its case with the table's state."""
        figures = metric_columns({key: METRICS[key] for key in keys})
        figures = [replace(column, bar=column.key == "dice") for column in figures]
        columns = [Column("case", "Case"), *figures, *self.extras]
        table = Table(request, "cases", columns, self.rows, sort=sort)
        table.page.object_list = [self.linked(row, table) for row in table.page]
        return table

    def linked(self, row: Row, table: Table) -> Row:
        state = {"cases-sort": table.sort, "cases-find": table.find}
        query = urlencode({key: text for key, text in state.items() if text})
        return replace(row, url=f"{row.url}&{query}")


def case_rows(run: Run, cases: RunCases, region: str) -> CaseRows:
    mended = run.cases.filter(edits__isnull=False).order_by().values_list("pk", flat=True)
    return _case_rows(cases, region, frozenset(mended))


def neighbours_in_table(request: Request, result: CaseResult) -> tuple[Row | None, Row | None]:
    """Return the rows before and after a case, as the table that links to it has them."""
    if not result.run.job.is_done:
        return None, None
    region = request.GET.get("region") or next(iter(result.run.regions), "")
    listed = case_rows(result.run, cases_of(result.run), region)
    table = listed.table(request, METRICS, "dice")
    places = (place for place, row in enumerate(table.rows) if row.values["id"] == result.pk)
    if (place := next(places, None)) is None:
        return None, None
    before, _, after = [None, *table.rows, None][place : place + 3]
    return before and listed.linked(before, table), after and listed.linked(after, table)


@lru_cache(maxsize=8)
def _case_rows(cases: RunCases, region: str, mended: frozenset[int]) -> CaseRows:
    query = urlencode({"region": region})
    rows = [
        _row(each, region, cases.ids[each.case], f"{cases.urls[each.case]}?{query}", mended)
        for each in cases.outcomes
    ]
    extras = [
        each for each in EXTRAS if any(row.values[each.key] not in (None, "") for row in rows)
    ]
    misses = sum(row.values["status"] == "missed" for row in rows)
    return CaseRows(rows, extras, misses, len(mended))


def _row(outcome: CaseOutcome, region: str, pk: int, url: str, mended: frozenset[int]) -> Row:
    status, flags = outcome.status(region), "; ".join(outcome.flags)
    values = {
        "id": pk,
        "case": outcome.case,
        "region": region,
        "status": status,
        "fold": outcome.fold,
        "confidence": outcome.confidence,
        "flags": flags,
        "mended": "yes" if pk in mended else "",
        "notes": " ".join(outcome.notes),
    }
    styles = {"status": STATUS_STYLES.get(status, ""), "flags": "warning" if flags else ""}
    return Row(values | outcome.metrics.get(region, {}), url, styles=styles)
