"""Writing labels as files that other tools read, and that Labelpond reads back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from labelpond.annotation.exporting import json_files, sidecars, tables
from labelpond.annotation.exporting.records import ExportedSource, LabelExport
from labelpond.progress import Progress, unreported

__all__ = ["EXPORT_FORMATS", "ExportFormat", "ExportedSource", "LabelExport"]

JSON = "application/json"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class ExportFormat:
    title: str
    file_name: str
    media_type: str
    writer: Callable[[BinaryIO, LabelExport, Progress], None]
    photo_folder: str = ""  # where the format expects the photos, seen from its file

    def write(self, file: BinaryIO, export: LabelExport, progress: Progress = unreported) -> None:
        """Write the labels a few photos at a time, and leave the file open."""
        self.writer(file, export, progress)


EXPORT_FORMATS = {
    "csv": ExportFormat("CSV", "labels.csv", "text/csv; charset=utf-8", tables.write_csv_table),
    "xlsx": ExportFormat("Excel", "labels.xlsx", XLSX, tables.write_workbook),
    "jsonl": ExportFormat(
        "Hugging Face", "metadata.jsonl", "application/jsonl", json_files.write_lines
    ),
    "fiftyone": ExportFormat("FiftyOne", "labels.json", JSON, json_files.write_fiftyone, "data/"),
    "label-studio": ExportFormat("Label Studio", "tasks.json", JSON, json_files.write_tasks),
    "xmp": ExportFormat("XMP sidecars", "sidecars.zip", "application/zip", sidecars.write_zip),
}
