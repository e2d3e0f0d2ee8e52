"""The files among which labels are sought."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from posixpath import dirname
from typing import TypeVar

from labelpond.annotation.reading.formats.name_lists import name_lists_near
from labelpond.annotation.reading.matching import PhotoIndex
from labelpond.annotation.reading.options import ReadingOptions
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.tables import Hints
from labelpond.errors import InputError, Problem

Item = TypeVar("Item")


@dataclass
class LabelCandidates:
    folder: Path
    files: set[str]  # that are not photos, and that no format has taken yet
    photos: Sequence[str]  # in this folder; the index may have others
    index: PhotoIndex
    name_lists: Sequence[Path]  # that may name a format's numbered classes
    options: ReadingOptions
    is_given: bool = False  # the user says that these are labels
    known: set[str] = field(default_factory=set)  # folded training concepts
    has_label_files: bool = False
    has_sidecars: bool = False  # XMP files, or keywords in the photos
    has_no_class_folders: bool = False  # a format has given the folders another meaning
    problems: list[Problem] = field(default_factory=list)

    def ending(self, *suffixes: str) -> list[str]:
        return sorted(name for name in self.files if name.lower().endswith(suffixes))

    def name_of(self, path: Path) -> str:
        return path.as_posix().removeprefix(f"{self.folder.as_posix()}/")

    def hints(self, table: Path) -> Hints:
        def concept_list(count: int) -> list[str]:
            others = [path for path in self.name_lists if path != table]
            for path, names in name_lists_near(table.parent, others):
                if len(names) == count:
                    self.files.discard(self.name_of(path))
                    return [names[number] for number in sorted(names)]
            return []

        separator, column = self.options.separator, self.options.column
        return Hints(self.index.could_name_photo, self.known, separator, concept_list, column)

    @contextmanager
    def taking(self, name: str) -> Iterator[Path]:
        """Take a file from the candidates. A fault in it is reported, and the rest go ahead."""
        self.files.discard(name)
        try:
            yield self.folder / name
        except InputError as error:
            self.problems.append(Problem(name, str(error)))
        except RecursionError:
            self.problems.append(Problem(name, "Its lists are nested too deeply."))

    def sheets_by_folder(
        self, entries: Iterable[tuple[str, Entry]], note: str, separator: str | None = None
    ) -> Iterator[Sheet]:
        """Make a sheet for each folder of a format that has a file for each photo."""
        for folder, own in by_folder(entries, lambda pair: pair[0]).items():
            name = own[0][0] if len(own) == 1 else f"{folder or self.folder.resolve().name}/"
            yield Sheet(name, tuple(entry for _, entry in own), (), (note,), folder, separator)


def by_folder(items: Iterable[Item], path: Callable[[Item], str] = str) -> dict[str, list[Item]]:
    folders = defaultdict(list)
    for item in items:
        folders[dirname(path(item))].append(item)
    return folders


def stem_of(name: str) -> str:
    return name.rpartition("/")[2].rpartition(".")[0]
