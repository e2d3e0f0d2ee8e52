from labelpond.annotation.labels import Split
from labelpond.annotation.reading import read_collection
from labelpond.annotation.synthetic import write_scenes


def test_scenes_read_back_as_a_split_collection(tmp_path):
    write_scenes(tmp_path, count=40)
    collection = read_collection(tmp_path)
    assert not collection.problems
    assert [len(collection.labels.rows(split)) for split in Split] == [0, 30, 10]
    assert {"sky", "sunset", "night", "sea", "mountain"} <= set(collection.labels.concepts)


def test_the_seed_decides_the_scenes(tmp_path):
    def photos(name, seed):
        write_scenes(tmp_path / name, count=3, seed=seed)
        return {path.read_bytes() for path in (tmp_path / name).glob("photos/*")}

    assert photos("first", 1) == photos("again", 1)
    assert photos("first", 1).isdisjoint(photos("other", 2))
