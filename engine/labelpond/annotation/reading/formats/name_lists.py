"""Files that name numbered classes: `concepts.txt`, `classes.txt`, `obj.names`, `data.yaml`."""

import re
from collections.abc import Iterator, Sequence
from os.path import commonpath
from pathlib import Path

import yaml

from labelpond.annotation.reading.text import read_text
from labelpond.annotation.spelling import tidied
from labelpond.errors import InputError

NAME_LIST = re.compile(
    r".*\.(names|labels|ya?ml)|.*class-descriptions.*\.csv"
    r"|(.*[-_ ])?(concepts|classes|labelmap|names).*\.(txt|csv|tsv)"
    r"|(labels|tags|categories)(_?list)?\.txt",
    re.IGNORECASE,
)
NUMBERED = re.compile(r'"?(\d+)(?:\.0*)?"?[\s,;:]+(\S[^\t]*).*')
LARGEST_BYTES = 1 << 22


def name_lists_near(folder: Path, lists: Sequence[Path]) -> Iterator[tuple[Path, dict[int, str]]]:
    """Yield the lists of names, beginning with the nearest in or above `folder`."""

    def distance(path: Path) -> tuple[int, int, bool]:
        shared = len(Path(commonpath([folder.absolute(), path.absolute()])).parts)
        return len(path.absolute().parts) - shared, -shared, path.suffix == ".txt"

    for path in sorted(lists, key=distance):
        if path.is_file() and path.stat().st_size < LARGEST_BYTES and (names := _read_names(path)):
            yield path, names


def _read_names(path: Path) -> dict[int, str]:
    try:
        text = read_text(path)
        return _in_yaml(text) if path.suffix.lower() in (".yaml", ".yml") else _in_lines(text)
    except (InputError, yaml.YAMLError, RecursionError, ValueError):
        return {}


def _in_yaml(text: str) -> dict[int, str]:
    data = yaml.load(text, yaml.BaseLoader)  # which keeps a class named `no` or `007` as text
    names = data.get("names") if isinstance(data, dict) else None
    pairs = names.items() if isinstance(names, dict) else enumerate(names or ())
    if isinstance(names, str):
        return {}
    return {int(number): tidied(name) for number, name in pairs if isinstance(name, str) and name}


def _in_lines(text: str) -> dict[int, str]:
    lines = [line for line in map(str.strip, text.splitlines()) if line.strip(",; ")]
    rows = [NUMBERED.fullmatch(line) for line in lines]
    numbered = {int(row[1]): tidied(row[2].strip('",; ')) for row in rows if row}
    # Lines above the first number are a title or a header.
    is_numbered = len(numbered) > max(1, len(lines) / 2) and all(rows[-len(numbered) :])
    if is_numbered and max(numbered) - min(numbered) == len(numbered) - 1:
        return numbered
    return dict(enumerate(map(tidied, lines)))
