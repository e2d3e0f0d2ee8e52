"""Label Studio's JSON. Its CSV and JSON-MIN are tables, and are read as such."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from labelpond.annotation.reading import marks
from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.formats.records import sheet_of
from labelpond.annotation.reading.literals import tags_in_json
from labelpond.annotation.reading.sheet import Sheet
from labelpond.annotation.reading.text import read_json, read_start
from labelpond.errors import InputError

TASKS = re.compile(rb'\[.*?("(annotations|completions)"\s*:\s*\[|"data"\s*:\s*\{)', re.DOTALL)
NOTE = "Read as Label Studio: choices and regions' labels are tags, and predictions are not."


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    for name in candidates.ending(".json"):
        if TASKS.match(read_start(candidates.folder / name)):
            with candidates.taking(name) as path:
                try:
                    records = [(0, _record(task)) for task in read_json(path)]
                except (AttributeError, KeyError, TypeError) as error:
                    raise InputError("Its tasks are not in Label Studio's form.") from error
                sheet = sheet_of(candidates, name, records, marks.LABELS)
                yield replace(sheet, notes=(NOTE, *sheet.notes[1:]), separator=None)


def _record(task: dict[str, Any]) -> dict[str, Any]:
    """Pool a task's annotations, or take those that are marked as ground truth."""
    done = task.get("annotations") or task.get("completions") or []
    done = [each for each in done if not (each.get("was_cancelled") or each.get("skipped"))]
    done = [each for each in done if each.get("ground_truth")] or done
    values = [result.get("value") for each in done for result in each["result"]]
    return task["data"] | {marks.LABELS: tags_in_json(values) if done else None}
