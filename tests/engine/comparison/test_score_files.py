import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from labelpond.annotation.export import write_scores
from labelpond.annotation.prediction import Prediction
from labelpond.comparison.score_files import read_scores
from labelpond.errors import InputError

PHOTOS, CONCEPTS = ["a/1.jpg", "a/2.jpg", "b/0.jpg"], ("sky", "blue sea")
SCORES = [[0.9, 0.25], [0.5, 1], [0, 0.125]]
DECIDED = [[True, True], [False, False], [False, True]]


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        (tmp_path / "file").write_text(text)
        return read_scores(tmp_path / "file", PHOTOS, CONCEPTS, **options)

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        "image,sky,blue sea\na/1.jpg,0.9,0.25\na/2.jpg,0.5,1\nb/0.jpg,0,0.125\n",
        "My scores\n\nBlue Sea;SKY;file\n0,125;0;0.jpg\n25%;0,9;1.jpg\n1;0,5;2.jpg\n",
        ",id,sky,blue sea\n0,1,0.9,0.25\n1,2,0.5,1\n2,0,0,0.125\n",
        '"sky" "blue sea"\n"1.jpg" 0.9 0.25\n"2.jpg" 5e-1 1\n"0.jpg" 0 0.125\n',
        "image,label,score\n1,sky,.9\n1,blue sea,.25\n2,sky,.5\n2,blue sea,1\n"
        "0,sky,0\n0,blue sea,.125",
    ],
    ids=["plain", "spreadsheet", "pandas", "R", "long"],
)
def test_every_layout_of_a_table_gives_the_same_scores(read, text):
    found = read(text)
    assert found.prediction.scores == pytest.approx(np.array(SCORES))
    assert found.prediction.decided.tolist() == [[True, False], [True, True], [False, False]]
    assert found.given.all()


@pytest.mark.parametrize(
    "text",
    [
        "1 0.25 1 0.9 1 \n2 1 0 0.5 0\n0 0.125 1 0 0\n",
        "1 0.25 0.9 1 1\n2 1 0.5 0 0\n0 0.125 0 1 0\n",
        "1 0.25 0.9\n2 1 0.5\n0 0.125 0\n1 1 1\n2 0 0\n0 1 0\n",
    ],
    ids=["pairs", "halves", "second lines"],
)
def test_a_run_file_gives_scores_and_decisions_in_the_order_named(read, text):
    found = read(text, columns=["blue sea", "sky"])
    assert found.prediction.scores == pytest.approx(np.array(SCORES))
    assert found.prediction.decided.tolist() == DECIDED


def test_what_the_file_lacks_ranks_last_and_is_not_tagged(read):
    found = read("image,sky,moon\n1.jpg,-40,1\n2.jpg,NA,1\n9.jpg,3,1\n", threshold=-1000)
    scores = found.prediction.scores
    assert found.given.tolist() == [[True, False], [False, False], [False, False]]
    assert np.array_equal(found.prediction.decided, found.given)
    assert scores[~found.given].max() < scores[0, 0] == -40
    assert (found.ignored, [each.path for each in found.problems]) == (["moon"], ["9.jpg"])


def test_scores_that_single_precision_would_tie_keep_their_order(read):
    found = read("image,sky\n1.jpg,0.9999999999\n2.jpg,0.9999999998\n0.jpg,-inf\n")
    assert average_precision_score([1, 0, 0], found.prediction.scores[:, 0]) == 1


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_a_table_of_many_batches_is_read_whole(tmp_path, layout):
    scores = np.random.default_rng(0).random((401, 31), np.float32)
    photos, concepts = [f"{n}.jpg" for n in range(401)], tuple(f"word {n}" for n in range(31))
    write_scores(path := tmp_path / "file", photos, Prediction(concepts, scores, scores > 0.5))
    if layout == "long":
        lines = (f"{photos[p]},{concepts[c]},{x}" for (c, p), x in np.ndenumerate(scores.T))
        path.write_text("\n".join(["image,concept,score", *lines]))
    found = read_scores(path, photos, concepts).prediction.scores
    assert found.dtype == np.float32
    assert np.array_equal(found, scores)
    path.write_text(path.read_text() + "\n0.jpg," + ("2" if layout == "wide" else "word 0,2"))
    with pytest.raises(InputError, match=r"scores '0\.jpg' again"):
        read_scores(path, photos, concepts)


def test_our_own_export_reads_back_exactly(tmp_path):
    scores = np.random.default_rng(0).random((3, 2), np.float32)
    ours = Prediction(("=1+1", "NA"), scores, scores >= 0.5)
    write_scores(tmp_path / "scores.csv", PHOTOS, ours)
    found = read_scores(tmp_path / "scores.csv", PHOTOS, ours.concepts).prediction
    assert np.array_equal(found.scores, scores)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("", (), "empty"),
        ("image,sky\n", (), "no scores"),
        ("1.jpg 0.5 0.5\n", (), "list its concepts"),
        ("1.jpg 0.5 0.5\n2.jpg 0.5\n", CONCEPTS, "Line 2 has 1 values"),
        ("1.jpg 0.5 0.5 0.5 0.5\n", CONCEPTS, "neither is always 0 or 1"),
        ("image,sky\n1.jpg,high\n", (), "Line 2 has 'high'"),
        ("image,sky\n1.jpg,0,5\n", (), "Line 2 has more cells"),
        ("image,sky\n1.jpg,0.5\na/1.jpg,0.6\n", (), "Line 3 scores 'a/1.jpg' again"),
        ("image,sky,Sky\n1.jpg,0.5,0.6\n", (), "two columns"),
        ("image,sky\n7.jpg,0.5\n", (), "No row matches"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(read, text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, columns=columns)
