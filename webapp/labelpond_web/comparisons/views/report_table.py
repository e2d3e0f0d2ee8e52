"""A table in a report: whole, and with no links."""

from collections.abc import Sequence
from html import escape

from django.http import HttpRequest
from django.utils.safestring import SafeString

from labelpond_web.ui.table_files import shown
from labelpond_web.ui.tables import Column, Row, Table


class ReportTable:
    """Show one with "comparisons/report_table.html". No filter in the URL reaches it."""

    def __init__(self, columns: Sequence[Column], rows: Sequence[Row], sort: str = "") -> None:
        self.columns, self.rows = columns, Table(HttpRequest(), "", columns, rows, sort=sort).rows

    def body(self) -> SafeString:
        """Render the rows. A template would take five times as long over thousands of cells."""
        lines = ("".join(_cell(column, row) for column in self.columns) for row in self.rows)
        return SafeString("".join(f"<tr>{line}</tr>\n" for line in lines))


def _cell(column: Column, row: Row) -> str:
    text = escape(shown(column.metric, row.values.get(column.key)))
    if style := row.styles.get(column.key):
        text = f'<span class="badge {escape(style)}">{text}</span>'
    return f'<td class="number">{text}</td>' if column.metric else f"<td>{text}</td>"
