import numpy as np
import pytest
from safetensors.numpy import load_file

from labelpond.arrays import load_arrays, save_arrays, save_stacked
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
    assert header == {"version": 1, "concepts": ["ciel étoilé"]}
    for name, array in arrays.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)


def test_a_later_version_is_refused_and_an_earlier_one_opens(tmp_path):
    save_arrays(tmp_path / "file", {"values": np.arange(3)}, {"version": 2})
    with pytest.raises(InputError, match="newer Labelpond"):
        load_arrays(tmp_path / "file")
    assert load_arrays(tmp_path / "file", version=3)[1] == {"version": 2}


def test_another_kind_of_file_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("not a model")
    with pytest.raises(InputError, match=r"notes\.txt was not saved by Labelpond"):
        load_arrays(tmp_path / "notes.txt")


def test_whole_arrays_are_saved_beside_stacked_ones(tmp_path):
    stacked, beside = np.arange(10, dtype=np.float16).reshape(5, 2), np.arange(7)
    parts = [{"stacked": stacked[:3]}, {"stacked": stacked[3:]}]
    save_stacked(tmp_path / "file", parts, 5, {}, whole={"beside": beside})
    assert {name: array.tolist() for name, array in load_file(tmp_path / "file").items()} == {
        "stacked": stacked.tolist(),
        "beside": beside.tolist(),
    }
