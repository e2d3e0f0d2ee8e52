"""The table of concepts, which several of these pages show."""

from collections.abc import Callable, Iterable

from django.http import HttpRequest

from labelpond.measures import Metric
from labelpond_web.ui.tables import Column, Row, Table

TRAIN = Metric("Train", "Training photos with this tag.", None, digits=0)
TEST = Metric("Test", "Test photos with this tag.", None, digits=0)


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
