import numpy as np
import pytest

from labelpond.annotation.annotators.patsi import Patsi
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.own_vectors import read_vectors, supply_vectors
from labelpond.annotation.reading import read_collection
from labelpond.annotation.run import annotate
from labelpond.errors import InputError

PHOTOS = ["x/b.jpg", "x/a.jpg", "y/c.jpg"]
EXPECTED = [[3, 4], [1.5, -2], [0, 1e-3]]


@pytest.mark.parametrize(
    "text",
    [
        "x/a.jpg,1.5,-2\nx/b.jpg,3,4\ny/c.jpg,0,1e-3\n",
        "image,0,1\nA.JPG,1.5,-2\n\nb,3,4\ny\\c.jpg,0,1E-3,\n",
        "My vectors\r\nphoto;f1;f2\r\na.jpg;1,5;−2\r\nb.jpg;3;4\r\nc.jpg;0;0,001\r\n",
        ",image,0,1\n0,a.jpg,1.5,-2\n1,b.jpg,3,4\n2,c.jpg,0,.001\n",
        "1.5\t-2\ta.jpg\n3\t4\tb.jpg\n0\t0.001\tc.jpg\n",
        "a.jpg 1.5 -2\nb.jpg 3 4\nc.jpg 0 0.001\na.jpg 1.5 -2\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "v.csv").write_text(text, newline="")
    assert np.allclose(read_vectors(tmp_path / "v.csv", PHOTOS).vectors, EXPECTED)


def test_an_npy_follows_the_sorted_paths(tmp_path):
    np.save(tmp_path / "v.npy", np.array(EXPECTED)[[1, 0, 2]])
    assert np.allclose(read_vectors(tmp_path / "v.npy", PHOTOS).vectors, EXPECTED)


def test_an_npz_names_its_photos_and_strangers_are_reported(tmp_path):
    np.savez(tmp_path / "v.npz", images=["c.jpg", "gone.jpg", "b.jpg"], clip=np.eye(3, dtype="f2"))
    matched = read_vectors(tmp_path / "v.npz", PHOTOS)
    assert matched.rows.tolist() == [0, 2]
    assert matched.vectors.tolist() == [[0, 0, 1], [1, 0, 0]]
    assert [problem.path for problem in matched.problems] == ["gone.jpg"]


def test_sparse_vectors_may_compress_as_well_as_they_do(tmp_path):
    np.savez_compressed(tmp_path / "v.npz", np.eye(3, 100_000))
    assert read_vectors(tmp_path / "v.npz", PHOTOS).vectors.sum() == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.jpg,1,2\nb.jpg,1\n", "Line 2 has 1 values, but line 1 has 2"),
        ("a.jpg,1,2\nb.jpg,n/a,2\n", "Line 2 has a value that is not a number: 'n/a'"),
        ("a.jpg,1,2\nb.jpg,nan,2\n", "b.jpg has a value that is missing"),
        ("a.jpg,1,2\na.jpg,1,3\n", "two different vectors"),
        ("1,2\n3,4\n", "No row names a photo"),
        ({"v": np.ones((2, 4))}, "2 vectors for 3 photos"),
        ({"v": np.ones((3, 4)), "w": np.ones((3, 4))}, r"several \(v, w\)"),
        ({"v": np.ones((3, 4)), "ids": np.arange(3)}, "named images"),
        ({"v": np.ones((3, 4)), "images": np.array(PHOTOS, object)}, "unsafe to load"),
    ],
)
def test_bad_files_get_a_message_that_names_the_cause(tmp_path, content, message):
    path = tmp_path / ("v.csv" if isinstance(content, str) else "v.npz")
    path.write_text(content) if isinstance(content, str) else np.savez(path, **content)
    with pytest.raises(InputError, match=message):
        read_vectors(path, PHOTOS)


def test_a_run_uses_them_and_its_model_refuses_another_width(scenes, tmp_path):
    collection = read_collection(scenes, train=scenes / "train.csv", test=scenes / "test.csv")

    def run(method, vectors):
        np.savez(tmp_path / "v.npz", images=collection.photos[1:], vectors=vectors[1:])
        cache = VectorCache(tmp_path / "cache")
        cache, _ = supply_vectors(tmp_path / "v.npz", collection.root, collection.photos, cache)
        return annotate(collection, method, cache=cache)

    answers, annotator = collection.labels.tags, Patsi(descriptor="own", k=3)
    outcome = run(annotator, answers)
    noise = np.random.default_rng(0).normal(size=answers.shape)
    assert (
        outcome.evaluation.overall["map"] > run(annotator, noise).evaluation.overall["map"] + 0.25
    )
    assert [problem.path for problem in outcome.problems] == [collection.photos[0]]
    with pytest.raises(InputError, match="fitted on vectors of"):
        run(outcome.model, answers[:, 1:])
