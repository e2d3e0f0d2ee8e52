import numpy as np
import pytest

from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError


def test_arrays_and_header_round_trip(tmp_path):
    arrays = {
        "strided": np.arange(12.0).reshape(3, 4).T,
        "flags": np.array([True, False, True]),
        "empty": np.zeros((0, 5), np.int32),
        "scalar": np.array(7, np.uint8),
    }
    save_arrays(tmp_path / "file", arrays, {"concepts": ["ciel étoilé"]})
    loaded, header = load_arrays(tmp_path / "file")
    assert header == {"concepts": ["ciel étoilé"]}
    for name, array in arrays.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)


def test_another_kind_of_file_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("not a model")
    with pytest.raises(InputError, match=r"notes\.txt was not saved by Labelpond"):
        load_arrays(tmp_path / "notes.txt")
