import pytest

from labelpond.measures import Metric
from labelpond_web.ui.tables import Column, Row, Table

COLUMNS = [Column("name", "Name"), Column("ap", "AP", Metric("AP", "", True))]
ROWS = [Row({"name": n, "ap": ap}) for n, ap in [("sky", 0.5), ("Sea", None), ("tree", 0.9)]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("t-sort=ap", ["sky", "tree", "Sea"]),
        ("t-sort=-ap", ["tree", "sky", "Sea"]),
        ("t-sort=name&t-find=S", ["Sea", "sky"]),
        ("t-sort=nonsense&t-page=x", ["sky", "Sea", "tree"]),
    ],
)
def test_the_url_sorts_and_filters_with_unknown_values_last(rf, query, expected):
    table = Table(rf.get(f"/?{query}"), "t", COLUMNS, ROWS)
    assert [row.values["name"] for row in table.page] == expected
