"""Labels as a table, with a row for each photo."""

import codecs
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO, TextIO, cast

from labelpond.annotation.exporting.records import LabelExport
from labelpond.annotation.reading import marks
from labelpond.annotation.reading.tag_lists import as_cell
from labelpond.errors import InputError
from labelpond.progress import Progress
from labelpond.spreadsheets import write_csv


def write_csv_table(file: BinaryIO, export: LabelExport, progress: Progress) -> None:
    text = codecs.getwriter("utf-8")(file, "backslashreplace")
    write_csv(cast(TextIO, text), _header(export), _rows(export, progress))


def write_workbook(file: BinaryIO, export: LabelExport, progress: Progress) -> None:
    import xlsxwriter  # only this format needs it

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Labels")
        if len(export.photos) >= sheet.xls_rowmax:
            raise InputError(f"Excel holds {sheet.xls_rowmax - 1:,} photos at most. Export CSV.")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, 1, 40)
        for line, row in enumerate(chain([_header(export)], _rows(export, progress))):
            for column, cell in enumerate(row):
                # Written as a string, `=1+1` stays text.
                if cell and sheet.write_string(
                    line, column, cell.encode(errors="replace").decode()
                ):
                    raise InputError(f"{row[0]} has more labels than fit in a cell. Export CSV.")


def _header(export: LabelExport) -> list[str]:
    first = ["image", marks.LABELS, marks.SPLIT, marks.UNLISTED]
    return [*first, *export.list_fields, *export.metadata_fields.values()]


def _rows(export: LabelExport, progress: Progress) -> Iterator[list[str]]:
    for record in export.records(progress):
        values = [record.photo, record.labels, *export.fields_of(record).values()]
        yield [value if isinstance(value, str) else as_cell(value) for value in values]
