import csv
import io
import zipfile

import pytest
from django.http import Http404, HttpResponse
from django.template.loader import render_to_string
from python_calamine import CalamineWorkbook

from labelpond.measures import Metric
from labelpond_web.ui.table_export import export_tables
from labelpond_web.ui.tables import Column, Row, Table

COLUMNS = [Column("name", "=Name"), Column("ap", "AP", Metric("AP", "", True))]
VALUES = [("=1+1", 0.123456), ("007", None), (r"[a] \input{x} 5% & b_c", 0.9)]


@pytest.fixture
def export(rf):
    def view(request):
        rows = [Row({"name": name, "ap": ap}) for name, ap in VALUES]
        Table(request, "hidden", COLUMNS, rows)
        table = Table(request, "t", COLUMNS, rows, page_size=1)
        return HttpResponse(render_to_string("ui/table.html", {"table": table}, request))

    return lambda query: export_tables(view)(rf.get(f"/?{query}"))


def test_csv_has_every_page_in_the_chosen_order_with_formulas_disarmed(export):
    response = export("export=t.csv&t-sort=-ap")
    assert response["Content-Disposition"] == 'attachment; filename="t.csv"'
    assert list(csv.reader(io.StringIO(response.text))) == [
        ["'=Name", "AP"],
        [VALUES[2][0], "0.9"],
        ["'=1+1", "0.123456"],
        ["007", ""],
    ]


def test_xlsx_keeps_text_as_text_and_numbers_exact(export):
    content = io.BytesIO(export("export=t.xlsx").content)
    assert b"<f>" not in zipfile.ZipFile(content).read("xl/worksheets/sheet1.xml")
    content.seek(0)
    book = CalamineWorkbook.from_filelike(content)
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows == [["=Name", "AP"], ["=1+1", 0.123456], ["007", ""], [VALUES[2][0], 0.9]]


def test_latex_escapes_commands_and_follows_the_filter(export):
    lines = export("export=t.tex&t-find=input").text.splitlines()
    assert lines[1] == r"\begin{tabular}{lr}"
    assert lines[5:-2] == [r"{[}a{]} \textbackslash{}input\{x\} 5\% \& b\_c & 0.900 \\"]


@pytest.mark.parametrize("name", ["hidden.csv", "t.pdf", ""])
def test_only_tables_on_the_page_export_and_only_in_known_formats(export, name):
    with pytest.raises(Http404):
        export(f"export={name}")
