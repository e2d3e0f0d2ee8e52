import pytest

from labelpond_web.datasets.truth.sorted_map import SortedMap


@pytest.mark.parametrize("keys", [[3, 4, 5, 6], [3, 4, 6, 7], [5], []])
def test_it_reads_as_a_dictionary_does_with_and_without_gaps(keys):
    plain = {key: 10 + key for key in keys}
    stored = SortedMap.of(keys, list(plain.values()))
    assert stored.get(range(10)).tolist() == [plain.get(key, 0) for key in range(10)]
    assert stored.get(5) == plain.get(5, 0)
    assert stored.get([]).tolist() == []
