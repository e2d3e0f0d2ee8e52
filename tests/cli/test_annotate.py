import csv
import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import average_precision_score

from labelpond.annotation.synthetic import write_scenes
from labelpond_web.cli import main

BOTH = ". --train train.csv --test test.csv"


@pytest.fixture(autouse=True)
def scenes(tmp_path, monkeypatch):
    write_scenes(tmp_path / "scenes", count=60)
    monkeypatch.setenv("LABELPOND_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "scenes")


def invoke(arguments, out="out"):
    command = ["annotate", *shlex.split(arguments), "--out", out]
    return CliRunner().invoke(main, command, catch_exceptions=False)


def annotate(arguments, out="out"):
    result = invoke(arguments, out)
    assert result.exit_code == 0, result.output
    return json.loads(Path(out, "metrics.json").read_text())


def table(path):
    return {row.pop("image"): row for row in csv.DictReader(Path(path).read_text().splitlines())}


def assert_scikit_learn_agrees(report, test):
    scores, truth = table("out/scores.csv"), table(test)
    assert scores.keys() == truth.keys()
    expected = {}
    for concept in report["concepts"]:
        positive = [concept in truth[photo]["labels"].split(",") for photo in scores]
        if any(positive):
            column = [float(row[concept]) for row in scores.values()]
            expected[concept] = average_precision_score(positive, column)
    ours = {concept: row["ap"] for concept, row in report["concepts"].items() if row["support"]}
    assert ours == pytest.approx(expected, abs=1e-12)
    assert report["map"] == pytest.approx(np.mean(list(expected.values())), abs=1e-12)


def test_scikit_learn_gets_the_same_ap_from_the_scores():
    report = annotate(BOTH)
    assert_scikit_learn_agrees(report, "test.csv")
    assert report["map"] > 0.7


def test_corel5k_reaches_its_target(real_data):
    folder = shlex.quote(str(real_data / "corel5k"))
    tables = f"--train {folder}/train.csv --test {folder}/test.csv"
    report = annotate(f"{folder}/images {tables} --preset patsi-cedd")
    assert_scikit_learn_agrees(report, real_data / "corel5k" / "test.csv")
    assert report["map"] >= 0.21


def test_tags_are_the_scores_that_reach_the_threshold():
    assert annotate(f"{BOTH} --set k=4 --set t=0.75")["tuned"] == {"k": 4, "t": 0.75}
    tags = table("out/tags.csv")
    for photo, scores in table("out/scores.csv").items():
        reaching = {concept for concept, score in scores.items() if float(score) >= 0.75}
        assert set(tags[photo]["labels"].split(",")) == reaching


def test_test_labels_do_not_shape_the_model():
    annotate(BOTH)
    Path("test.csv").write_text("image,labels\nphotos/scene-0004.jpg,aardvark\n")
    assert annotate(BOTH, "other")["unseen"] == ["aardvark"]
    assert (
        Path("out/model.safetensors").read_bytes() == Path("other/model.safetensors").read_bytes()
    )


def test_without_test_labels_the_other_photos_are_tagged():
    assert "map" not in annotate(". --train train.csv")
    assert table("out/tags.csv").keys() == table("test.csv").keys()


def test_a_saved_model_repeats_the_run_and_tags_whole_folders():
    first = annotate(BOTH)
    assert (
        annotate(". --model out/model.safetensors --test test.csv", "again")["map"] == first["map"]
    )
    assert table("again/scores.csv") == table("out/scores.csv")
    assert annotate(". --model out/model.safetensors", "all")["counts"]["photos"] == 60


def test_a_model_is_saved_even_with_nothing_to_tag():
    for photo in table("test.csv"):
        Path(photo).unlink()
    assert annotate(". --train train.csv")["counts"]["photos"] == 0
    assert Path("out/model.safetensors").exists()


def test_unreadable_photos_are_named_and_left_out():
    broken = ["photos/scene-0001.jpg", "photos/scene-0004.jpg"]
    for photo in broken:
        Path(photo).write_text("not a photo")
    report = annotate(BOTH)
    assert [problem["path"] for problem in report["problems"]] == broken
    assert (report["counts"]["training_photos"], report["counts"]["photos"]) == (44, 14)


def test_a_label_table_is_never_overwritten():
    labels = Path("train.csv").rename("tags.csv").read_text()
    assert "would overwrite" in invoke(". --train tags.csv", out=".").stderr
    assert Path("tags.csv").read_text() == labels


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (".", "either --train LABELS or --model FILE"),
        (". --model train.csv", "train.csv was not saved by Labelpond"),
        (". --model train.csv --set k=3", "its own parameters"),
        (f"{BOTH} --set k=0", "k: Input should be greater than or equal to 1"),
        (f"{BOTH} --set distance=far", "Unknown distance 'far'"),
    ],
)
def test_bad_input_gets_one_clear_line(arguments, message):
    result = invoke(arguments)
    assert result.exit_code != 0
    (line,) = result.stderr.splitlines()
    assert message in line
