import csv
import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from labelpond.annotation.reading import read_labels
from labelpond.spreadsheets import unescaped, write_csv


def written(*row):
    file = io.StringIO(newline="")
    write_csv(file, ["heading"], [row])
    file.seek(0)
    return list(csv.reader(file))[1]


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_floats_are_exact(numbers):
    assert [float(cell) for cell in written("name", *numbers)[1:]] == numbers
    assert [float(cell) for cell in written(None, "", *numbers)[2:]] == numbers


def test_numpy_values_and_none():
    assert float(written("a", np.float32(0.1))[1]) == float(np.float32(0.1))
    assert written("a", None, np.int64(-3), np.True_) == ["a", "", "-3", "true"]


@given(st.text("=+-@'\" \t\r\n,;aé", min_size=1))
def test_text_never_starts_a_formula_and_can_be_recovered(text):
    cell, _ = written(text, 1)
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert unescaped(cell) == text


def test_the_table_reader_gets_the_same_names_back(tmp_path):
    concepts = ("=1+1", "'=x", "@home", "a;b", "<script>")
    write_csv(tmp_path / "t.csv", ["image", *concepts], [["-é.jpg", 1, 1, 1, 1, 1]])
    found = read_labels(tmp_path / "t.csv")
    assert (found.photos, set(found.labels.tags_of(0))) == (("-é.jpg",), set(concepts))
