import numpy as np
import pytest
from PIL import Image

from labelpond.annotation.labels import Split
from labelpond.annotation.reading import read_collection
from labelpond.errors import InputError


@pytest.fixture
def folder(tmp_path):
    def build(photos, **tables):
        texts = {f"{name}.csv": f"image,labels\n{rows}" for name, rows in tables.items()}
        for name, text in (dict.fromkeys(photos.split(), "") | texts).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return build


def tagged(collection, split=Split.TRAIN):
    labels = collection.labels
    return {collection.photos[row]: labels.tags_of(row) for row in labels.rows(split)}


def given(root):
    test = root / "test.csv"
    return read_collection(root, train=root / "train.csv", test=test if test.exists() else None)


def test_no_row_and_no_tags_are_different(folder):
    found = read_collection(folder("a.jpg b.jpg c.jpg d.jpg", train="a,sky\nb,", test="c,sky"))
    assert tagged(found) == {"a.jpg": ["sky"], "b.jpg": []}
    assert tagged(found, Split.TEST) == {"c.jpg": ["sky"]}
    assert tagged(found, Split.UNLABELLED) == {"d.jpg": []}


def test_a_wrapping_folder_is_dropped_unless_tables_are_given(folder):
    root = folder("set/a/1.jpg set/b/1.jpg __MACOSX/set/._1.jpg README.md")
    found = read_collection(root)
    assert (found.root, found.photos) == (root / "set", ("a/1.jpg", "b/1.jpg"))
    assert tagged(given(folder("", train="a/1.jpg,sky"))) == {"set/a/1.jpg": ["sky"]}


@pytest.mark.parametrize(
    "name", ["img/é.1.jpg", "IMG\\É.1.JPG", "./é.1.jpg", "é.1", "C:\\me\\é.1.jpg", "up/img/é.1.jpg"]
)
def test_other_spellings_of_a_path_match(folder, name):
    found = given(folder("img/e\u0301.1.jpg img/2.jpg", train=f"{name},sky"))
    assert tagged(found) == {"img/e\u0301.1.jpg": ["sky"]}


def test_ambiguous_and_unmatched_rows_are_listed(folder):
    rows = "gone,a\n1.jpg,b\nx,c\n007,d\n7,e\nc/x.png,f\na/1.jpg,g"
    found = given(folder("a/1.jpg b/1.jpg x.jpg x.png 007.jpg", train=rows))
    assert tagged(found) == {"007.jpg": ["d"], "a/1.jpg": ["g"]}
    assert [problem.path for problem in found.problems] == ["gone", "1.jpg", "x", "7", "c/x.png"]
    assert "Line 3 of train.csv could mean 2 photos" in found.problems[1].reason


def test_each_table_looks_in_its_own_folder_first(folder):
    found = read_collection(folder("train/1.jpg test/1.jpg", train="1.jpg,a", test="1.jpg,b"))
    assert tagged(found) == {"train/1.jpg": ["a"]}
    assert tagged(found, Split.TEST) == {"test/1.jpg": ["b"]}


def test_training_concepts_owe_nothing_to_the_test_table(folder):
    photos = "1.jpg 2.jpg 3.jpg 4.jpg 5.jpg 6.jpg"
    root = folder(photos, train="1,Sky\n2,sky \n3,Sky|tree", test="4,SKY|ant\n5,SKY\n6,SKY")
    assert given(root).labels.concepts == ("Sky", "tree", "ant")


def test_a_photo_in_both_tables_is_never_tested(folder):
    found = given(folder("1.jpg 2.jpg", train="1,sky", test="1,sea\n2,sky"))
    assert (tagged(found), tagged(found, Split.TEST)) == ({"1.jpg": ["sky"]}, {"2.jpg": ["sky"]})
    assert [problem.path for problem in found.problems] == ["1.jpg"]
    with pytest.raises(InputError, match="Every test photo"):
        given(folder("", test="1,sky"))


def test_a_split_column_is_followed(folder):
    root = folder("1.jpg 2.jpg 3.jpg")
    (root / "all.csv").write_text("id,sky,Split\n1,1,Train\n2,0,val\n3,1,test\n")
    for found in (read_collection(root), read_collection(root, train=root / "all.csv")):
        assert tagged(found) == {"1.jpg": ["sky"], "2.jpg": []}
        assert tagged(found, Split.TEST) == {"3.jpg": ["sky"]}


def test_row_numbers_are_not_taken_for_photos(folder):
    root = folder("0.jpg 1.jpg")
    (root / "train.csv").write_text(",image,labels\n0,1,one\n1,0,zero\n")
    assert tagged(given(root)) == {"0.jpg": ["zero"], "1.jpg": ["one"]}


def test_one_table_gets_a_seeded_split(folder):
    rows = "\n".join(f"{number},{'ab'[number % 2]}" for number in range(20))
    root = folder(" ".join(f"{number}.jpg" for number in range(20)), labels=rows)
    found = read_collection(root)
    assert sorted(tagged(found, Split.TEST).values()) == [["a"], ["a"], ["b"], ["b"]]
    assert "4 of the 20" in found.notes[-1]


def test_rival_tables_are_not_guessed_between(folder):
    with pytest.raises(InputError, match=r"new\.csv and old\.csv label the same photos"):
        read_collection(folder("1.jpg", old="1,a", new="1,b"))


def test_other_files_are_reported_and_photos_found_by_content(folder):
    root = folder("1.jpg notes.docx")
    Image.new("RGB", (8, 8)).save(root / "nameless", "PNG")
    found = read_collection(root)
    assert found.photos == ("1.jpg", "nameless")
    assert [problem.path for problem in found.problems] == ["notes.docx"]


def test_corel_reads_the_same_found_or_given(real_data):
    root = real_data / "corel5k"
    for found in (read_collection(root), given(root)):
        assert np.bincount(found.labels.split).tolist() == [1, 4500, 499]
        assert (len(found.labels.concepts), found.problems) == (260, ())
