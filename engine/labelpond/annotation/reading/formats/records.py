"""Tables as JSON records: Hugging Face's `metadata.jsonl`, or a list such as pandas writes."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from posixpath import dirname
from typing import Any

from labelpond.annotation.reading.cells import CellRow
from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.sheet import Sheet
from labelpond.annotation.reading.tables import read_table
from labelpond.annotation.reading.text import read_json, read_lines, read_start
from labelpond.errors import InputError

MOST_KEYS = 2000


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    for name in candidates.ending(".jsonl", ".ndjson"):
        with candidates.taking(name) as path:
            yield sheet_of(candidates, name, _read_lines(path))
    for name in candidates.ending(".json"):
        if read_start(candidates.folder / name).startswith(b"["):
            with candidates.taking(name) as path:
                yield sheet_of(candidates, name, ((0, record) for record in read_json(path)))


def sheet_of(
    candidates: LabelCandidates, name: str, records: Iterable[tuple[int, Any]], column: str = ""
) -> Sheet:
    """Read records, each with its line or 0, as the rows of a table. `column` holds the tags."""
    places: dict[str, int] = {}
    rows = []
    for line, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{f'Line {line}' if line else 'An item'} is not a JSON object.")
        cells = {places.setdefault(key, len(places)): _cell(value) for key, value in record.items()}
        if len(places) > MOST_KEYS:
            raise InputError(f"Its records have more than {MOST_KEYS:,} different keys.")
        rows.append(CellRow(line, [cells.get(place, "") for place in range(len(places))]))
    hints = candidates.hints(candidates.folder / name)
    hints = replace(hints, column=column or hints.column)
    table = [CellRow(0, list(places)), *rows] if places else []
    return replace(read_table(name, table, hints), folder=dirname(name))


def _read_lines(path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(read_lines(path), start=1):
        try:
            if line.strip():
                yield number, json.loads(line)
        except ValueError as error:
            raise InputError(f"Line {number} is not valid JSON.") from error


def _cell(value: Any) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
