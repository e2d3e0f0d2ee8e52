"""A table as a file for a spreadsheet or a paper. In each format, users' text stays text."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from labelpond.measures import Metric
from labelpond.spreadsheets import write_csv

# Brackets and stars too, since a row break would take one that starts a row as its argument.
LATEX_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "Δ": r"$\Delta$",
    }
)


@dataclass(frozen=True)
class TableCells:
    titles: Sequence[str]
    metrics: Sequence[Metric | None]  # None for a column of text
    rows: Sequence[Sequence[Any]]


def as_csv(table: TableCells) -> bytes:
    text = io.StringIO()
    write_csv(text, table.titles, table.rows)
    return text.getvalue().encode(errors="backslashreplace")


def as_xlsx(table: TableCells) -> bytes:
    """Write a workbook whose numbers are exact, and shown with their metric's digits."""
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        for column, (title, metric) in enumerate(zip(table.titles, table.metrics, strict=True)):
            digits = metric and book.add_format({"num_format": f"{0:.{metric.digits}f}"})
            sheet.write_string(0, column, title, bold)
            for line, row in enumerate(table.rows, start=1):
                if isinstance(value := row[column], Real) and math.isfinite(value):
                    sheet.write_number(line, column, value, digits)
                elif value is not None:
                    sheet.write_string(line, column, str(value))
        sheet.freeze_panes(1, 1)
        sheet.autofit()
    return content.getvalue()


def as_latex(table: TableCells) -> bytes:
    """Write a LaTeX table whose numbers are rounded as on the page."""
    alignment = "".join("r" if metric else "l" for metric in table.metrics)
    lines = [
        r"% Needs \usepackage{booktabs}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _latex_row(table.titles),
        r"\midrule",
        *(_latex_row(list(map(shown, table.metrics, row))) for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def shown(metric: Metric | None, value: Any) -> str:
    if metric:
        return metric.format(value)
    return "" if value is None else str(value)


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(" ".join(cell.split()).translate(LATEX_ESCAPES) for cell in cells) + r" \\"


@dataclass(frozen=True)
class TableFormat:
    title: str
    media_type: str
    write: Callable[[TableCells], bytes]


FORMATS = {
    "csv": TableFormat("CSV", "text/csv; charset=utf-8", as_csv),
    "xlsx": TableFormat(
        "Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", as_xlsx
    ),
    "tex": TableFormat("LaTeX", "application/x-tex", as_latex),
}
