"""Tables, and their rows, that several of these pages share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from django.http import HttpRequest

from labelpond.measures import Metric
from labelpond_web.ui.tables import Column, Row, Table

TRAIN = Metric("Train", "Training photos with this tag.", None, digits=0)
TEST = Metric("Test", "Test photos with this tag.", None, digits=0)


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


def concept_table(
    request: HttpRequest,
    counts: Iterable[tuple[str, int, int]],
    url_of: Callable[[str], str] = lambda name: "",
    page_size: int = 25,
) -> Table:
    columns = [
        Column("name", "Concept"),
        Column("train", "Train", TRAIN),
        Column("test", "Test", TEST),
    ]
    rows = (
        Row({"name": name, "train": train, "test": test}, url_of(name))
        for name, train, test in counts
    )
    return Table(request, "concepts", columns, rows, sort="-train", page_size=page_size)
