import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import average_precision_score

import labelpond
from labelpond import InputError, InputWarning

QUICK = {"preset": "patsi-cedd"}
pytestmark = pytest.mark.usefixtures("workspace")


def tag_lists(name):
    return pd.read_csv(name).set_index("image")["labels"].str.split(",")


def indicators(name):
    return tag_lists(name).str.join("|").str.get_dummies()


def test_the_scores_give_scikit_learns_map_and_are_saved_as_they_are():
    result = labelpond.annotate("photos", train="train.csv", test="test.csv", **QUICK)
    truth = indicators("test.csv").loc[list(result.photos)]
    expected = average_precision_score(truth, result.to_frame()[truth.columns])
    assert result.metrics["map"] == pytest.approx(expected)
    saved = pd.read_csv(result.save("out") / "scores.csv", index_col=0)
    np.testing.assert_allclose(saved, result.scores, rtol=1e-6)


@pytest.mark.parametrize(
    "form",
    [
        Path,
        pd.read_csv,
        tag_lists,
        lambda name: tag_lists(name).reset_index(),
        lambda name: {Path(photo): set(tags) for photo, tags in tag_lists(name).items()},
        indicators,
        lambda name: indicators(name).astype(bool).rename_axis(None),
    ],
)
def test_labels_in_memory_give_the_same_result_as_their_file(form):
    expected = labelpond.annotate("photos", "train.csv", "test.csv", **QUICK)
    result = labelpond.annotate("photos", form("train.csv"), form("test.csv"), **QUICK)
    assert (result.tags, result.metrics) == (expected.tags, expected.metrics)


def test_tags_in_memory_keep_their_commas_quotes_and_spaces():
    odd = ["sea, calm", 'it\'s "blue"', "polar bear", "=1+1"]
    labels = {photo: odd[row % 4 :][:2] for row, photo in enumerate(tag_lists("train.csv").index)}
    assert set(labelpond.annotate("photos", labels, **QUICK).concepts) == set(odd)


def test_an_archive_brings_its_own_labels():
    expected = labelpond.annotate("photos", "train.csv", "test.csv", **QUICK)
    result = labelpond.annotate(shutil.make_archive("all", "zip", "photos"), **QUICK)
    assert result.metrics == expected.metrics


@pytest.mark.parametrize(
    "form", [lambda frame: frame.to_numpy(), lambda frame: frame[::-1], pd.DataFrame.reset_index]
)
def test_vectors_in_memory_reach_their_photos(form):
    telling = pd.concat(map(indicators, ("train.csv", "test.csv"))).fillna(0).sort_index()
    result = labelpond.annotate("photos", "train.csv", "test.csv", vectors=form(telling))
    assert result.metrics["map"] > 0.98


def test_a_photo_that_is_left_out_is_warned_of_and_listed():
    name = tag_lists("test.csv").index[0]
    Path("photos", name).write_bytes(b"")
    with pytest.warns(InputWarning, match=name):
        result = labelpond.annotate("photos", "train.csv", "test.csv", **QUICK)
    assert [problem.path for problem in result.problems] == [name]


def test_saving_spares_the_labels_that_were_read():
    shutil.copy("train.csv", "tags.csv")
    with pytest.raises(InputError, match="would overwrite"):
        labelpond.annotate("photos", "tags.csv", **QUICK).save(".")


def test_a_concept_is_text_in_a_notebook():
    labels = dict.fromkeys(tag_lists("train.csv").index, ("<b>bold",))
    shown = labelpond.annotate("photos", labels, **QUICK)._repr_html_()
    assert "&lt;b&gt;bold" in shown
    assert "<b>" not in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"photos": "nowhere"}, "no file or folder at nowhere"),
        ({"photos": "train.csv"}, "not a folder"),
        ({"photos": "photos", "train": 3}, "Labels are a path"),
        ({"photos": "photos", "trian": "train.csv"}, "Unknown setting 'trian'"),
        ({"photos": "photos", "train": "train.csv", "concepts": ["a"]}, "only one"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        labelpond.annotate(**arguments)


def test_unlabelled_photos_are_refused_for_their_lack_of_labels(tmp_path):
    (folder := tmp_path / "unlabelled").mkdir()
    Image.new("RGB", (64, 64)).save(folder / "black.jpg")
    with pytest.raises(InputError, match="No labels were found"):
        labelpond.annotate(folder, **QUICK)
