"""Tables that sort, filter, page and export. Show one with `{% include "ui/table.html" %}`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from labelpond.measures import Metric
from labelpond_web.ui.links import link_with
from labelpond_web.ui.table_files import FORMATS, TableCells, shown

NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    metric: Metric | None = None  # None for text
    bar: bool = False  # draw the value, 0 to 1, beside its figure
    is_export_only: bool = False  # the page says it elsewhere, but a file must stand alone


@dataclass(frozen=True)
class Row:
    values: Mapping[str, Any]
    url: str = ""  # where its first cell leads
    links: Mapping[str, str] = field(default_factory=dict)  # where others do, by column key
    styles: Mapping[str, str] = field(default_factory=dict)  # classes of `.badge`, by column key
    metric: Metric | None = None  # rounds its figures on the page, if it is a metric's own row


class LazyRows(Sequence[Row]):
    """A table that is neither filtered nor sorted fetches only the slice on its page."""

    def __init__(self, length: int, fetch: Callable[[slice], Iterable[Row]]) -> None:
        self._length, self._fetch = length, fetch

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Row]:
        return iter(self._everything)

    def __getitem__(self, index: Any) -> Any:
        return list(self._fetch(index)) if isinstance(index, slice) else self._everything[index]

    @cached_property
    def _everything(self) -> list[Row]:
        return self[0 : self._length]


@dataclass(frozen=True)
class Cell:
    column: Column
    value: Any
    url: str
    style: str
    row_metric: Metric | None

    @property
    def text(self) -> str:
        return shown(self.column.metric and (self.row_metric or self.column.metric), self.value)


def metric_columns(metrics: Mapping[str, Metric]) -> list[Column]:
    """The first metric is the headline, and gets the bar."""
    return [
        Column(key, metric.title, metric, bar=index == 0)
        for index, (key, metric) in enumerate(metrics.items())
    ]


def text_order(value: object) -> tuple[bool, float, str]:
    """Return a sort key that puts numbers first, by size, and then other text, in any case."""
    text = str(value)
    is_number = NUMBER.fullmatch(text) is not None
    return not is_number, float(text) if is_number else 0, text.casefold()


def tables_shown(request: HttpRequest) -> dict[str, "Table"]:
    """Return the tables that have been rendered for this request, by name."""
    return vars(request).setdefault("tables_shown", {})


class Table:
    """Its state is in the parameters NAME-sort (a key, "-" first to descend), -find and -page."""

    def __init__(
        self,
        request: HttpRequest,
        name: str,
        columns: Sequence[Column],
        rows: Iterable[Row],
        *,
        sort: str = "",
        page_size: int = 25,
    ) -> None:
        self.request, self.name, self.exported_columns = request, name, columns
        self.columns = [column for column in columns if not column.is_export_only]
        self.sort = request.GET.get(f"{name}-sort", sort)
        self.find = request.GET.get(f"{name}-find", "").strip()
        everything = rows if isinstance(rows, Sequence) else list(rows)  # a sequence may be lazy
        self.is_searchable = len(everything) > 10 or bool(self.find)
        self.rows = self._sorted(
            list(filter(self._matches, everything)) if self.find else everything
        )
        self.page_parameter = f"{name}-page"
        self.page = Paginator(self.rows, page_size).get_page(request.GET.get(self.page_parameter))

    def _matches(self, row: Row) -> bool:
        texts = (row.values.get(column.key) for column in self.columns if not column.metric)
        return self.find.casefold() in " ".join(str(text or "") for text in texts).casefold()

    def _sorted(self, rows: Sequence[Row]) -> Sequence[Row]:
        key = self.sort.removeprefix("-")
        column = next((column for column in self.columns if column.key == key), None)
        if column is None:
            return rows
        known = [row for row in rows if row.values.get(key) is not None]
        known.sort(
            key=lambda row: row.values[key] if column.metric else text_order(row.values[key]),
            reverse=self.sort.startswith("-"),
        )
        return known + [row for row in rows if row.values.get(key) is None]

    def headings(self) -> list[dict[str, Any]]:
        return [self._heading(column) for column in self.columns]

    def _heading(self, column: Column) -> dict[str, Any]:
        up, down = column.key, f"-{column.key}"
        following = {up: down, down: up}.get(self.sort, down if column.metric else up)
        return {
            "column": column,
            "order": {up: "ascending", down: "descending"}.get(self.sort),
            "url": link_with(
                self.request, {f"{self.name}-sort": following, self.page_parameter: None}
            ),
        }

    def body(self) -> list[list[Cell]]:
        return [self._cells(row) for row in self.page]

    def _cells(self, row: Row) -> list[Cell]:
        values, styles, links = row.values, row.styles, {self.columns[0].key: row.url, **row.links}
        return [
            Cell(
                each,
                values.get(each.key),
                links.get(each.key, ""),
                styles.get(each.key, ""),
                row.metric,
            )
            for each in self.columns
        ]

    def offer_exports(self) -> list[tuple[str, str]]:
        """Return each format's title and link. Only a table that offers them can be exported."""
        tables_shown(self.request)[self.name] = self
        return [
            (each.title, link_with(self.request, {"export": f"{self.name}.{suffix}"}))
            for suffix, each in FORMATS.items()
        ]

    def grid(self) -> TableCells:
        """Return every page's rows, filtered and sorted."""
        columns = self.exported_columns
        return TableCells(
            [column.title for column in columns],
            [column.metric for column in columns],
            [[row.values.get(column.key) for column in columns] for row in self.rows],
        )

    def kept_parameters(self) -> list[tuple[str, str]]:
        """Return what the filter form carries along."""
        replaced = (f"{self.name}-find", self.page_parameter)
        pairs = ((key, value) for key, values in self.request.GET.lists() for value in values)
        return [pair for pair in pairs if pair[0] not in replaced]
