import csv
import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import average_precision_score

from labelpond.annotation import pretrained
from labelpond.annotation.descriptors.pretrained import Siglip
from labelpond.annotation.synthetic import write_scenes
from labelpond_web.cli import main
from tests.engine.annotation.samples import meaning

TRAIN = ". --train train.csv --preset patsi-cedd"
BOTH = f"{TRAIN} --test test.csv"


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
    assert "map" not in annotate(TRAIN)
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
    assert annotate(TRAIN)["counts"]["photos"] == 0
    assert Path("out/model.safetensors").exists()


def test_unreadable_photos_are_named_and_left_out():
    broken = ["photos/scene-0001.jpg", "photos/scene-0004.jpg"]
    for photo in broken:
        Path(photo).write_text("not a photo")
    report = annotate(BOTH)
    assert [problem["path"] for problem in report["problems"]] == broken
    assert (report["counts"]["training_photos"], report["counts"]["photos"]) == (44, 14)


def test_classic_needs_no_download_and_finds_a_planted_error():
    rows = table("train.csv")
    photo = next(name for name, row in rows.items() if "night" in row["labels"].split(","))
    rows[photo]["labels"] = ",".join(set(rows[photo]["labels"].split(",")) - {"night"})
    lines = [f'{name},"{row["labels"]}"' for name, row in rows.items()]
    Path("train.csv").write_text("\n".join(["image,labels", *lines]))
    assert annotate(". --train train.csv --test test.csv --preset classic")["map"] > 0.7
    suspects = list(csv.DictReader(Path("out/suspects.csv").read_text().splitlines()))
    (found,) = (row for row in suspects[:3] if row["image"] == photo and row["concept"] == "night")
    assert found["problem"] == "missing"
    assert all("night" in rows[name]["labels"] for name in found["neighbours_with"].split("|"))


@pytest.mark.parametrize("preset", ["", "--preset pda-cedd"])
def test_own_vectors_take_the_descriptors_place(preset):
    labels = {
        name: row["labels"].split(",")
        for name, row in (table("train.csv") | table("test.csv")).items()
    }
    concepts = sorted(set().union(*labels.values()))
    telling = [[float(concept in tags) for concept in concepts] for tags in labels.values()]
    np.savez("own.npz", images=list(labels), vectors=telling)
    report = annotate(f". --train train.csv --test test.csv --vectors own.npz {preset}")
    assert report["map"] > 0.98
    again = annotate(". --model out/model.safetensors --test test.csv --vectors own.npz", "again")
    assert again["map"] == report["map"]


def test_concepts_alone_tag_every_photo(monkeypatch):
    monkeypatch.setattr("labelpond.annotation.pretrained.runtime.prepare", lambda *_: None)
    monkeypatch.setattr(Siglip, "describe", lambda *_: meaning("a photo of sea."))
    monkeypatch.setattr(pretrained, "embed_texts", lambda t, *_: np.array([*map(meaning, t)]))
    Path("names.txt").write_text("moon\nsea\n")
    assert annotate(". --concepts names.txt")["counts"]["photos"] == 60
    assert {row["labels"] for row in table("out/tags.csv").values()} == {"sea"}
    assert annotate(". --model out/model.safetensors", "again")["counts"]["tags"] == 60


def test_sidecars_hold_the_tags():
    annotate(f"{BOTH} --xmp sidecars --xmp-name photo.xmp")
    for photo, row in table("out/tags.csv").items():
        sidecar = Path("sidecars", photo).with_suffix(".xmp").read_text()
        assert all(f">{tag}<" in sidecar for tag in row["labels"].split(","))


def test_a_saved_model_keeps_its_tree_and_its_sidecars_can_be_merged_later():
    for name in ("train.csv", "test.csv"):
        rows = [(photo, row["labels"].split(",")) for photo, row in table(name).items()]
        lines = (f'{photo},"{",".join(f"scene|{t}" for t in tags if t)}"' for photo, tags in rows)
        Path(name).write_text("\n".join(["image,labels", *lines]))
    annotate(BOTH, out="fitted")
    annotate(". --model fitted/model.safetensors --test test.csv --xmp direct")
    tags = {photo: row["labels"].split(",") for photo, row in table("out/tags.csv").items()}
    photo = max(tags, key=lambda photo: len(tags[photo]))
    assert [tag.partition("|")[:2] for tag in tags[photo]] == [("scene", "|")] * len(tags[photo])
    merged = CliRunner().invoke(main, ["sidecars", ".", "out/tags.csv"], catch_exceptions=False)
    assert merged.exit_code == 0, merged.output
    for sidecar in (Path(f"{photo}.xmp"), Path(f"direct/{photo}.xmp")):
        assert all(f"from_run={tag}<" in sidecar.read_text() for tag in tags[photo])


def test_a_label_table_is_never_overwritten():
    labels = Path("train.csv").rename("tags.csv").read_text()
    assert "would overwrite" in invoke(". --train tags.csv", out=".").stderr
    assert Path("tags.csv").read_text() == labels


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (".", "one of --train LABELS, --model FILE and --concepts FILE"),
        (". --concepts train.csv --preset classic", "learns from labels"),
        (". --train train.csv --preset own-vectors", "add `vectors`"),
        (". --train train.csv --preset multi-patsi --vectors test.csv", "does not use"),
        (f"{BOTH} --set distance=jensen-shannon", "compares the cells of a grid"),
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


def test_incomplete_labels_get_their_missing_keywords_offered():
    labels = {photo: row["labels"].split(",") for photo, row in table("train.csv").items()}
    rows = [(photo, ",".join(tags[n % 2 :: 2])) for n, (photo, tags) in enumerate(labels.items())]
    with Path("patchy.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("image", "labels"), *rows])
    command = ". --train patchy.csv --test test.csv --preset classic"
    naive, report = annotate(command, "naive"), annotate(f"{command} --incomplete")
    assert report["recall"] > naive["recall"]
    assert report["pessimistic"] == []
    assert not Path("naive/missing.csv").exists()
    offers = [
        (at, tag)
        for at, row in table("out/missing.csv").items()
        for tag in row["labels"].split(",")
    ]
    assert not [photo for photo, tag in offers if tag in dict(rows)[photo].split(",")]
    assert np.mean([tag in labels[photo] for photo, tag in offers]) > 0.4
