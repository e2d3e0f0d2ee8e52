import json

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import average_precision_score

from labelpond_web.cli import main
from labelpond_web.results.annotation.tagging import Tagging


def test_the_page_the_command_line_and_scikit_learn_agree(
    signed_in, photos, finished, scenes, tmp_path
):
    run = finished(photos, "patsi-cedd")
    tagging = Tagging(run)
    truth = tagging.answer_key(tagging.prediction.concepts, tagging.test_rows).tags
    columns = zip(truth.T, tagging.prediction.scores.T, strict=True)
    expected = np.mean([average_precision_score(*column) for column in columns if column[0].any()])
    tables = ["--train", scenes / "train.csv", "--test", scenes / "test.csv"]
    arguments = ["annotate", scenes, *tables, "--preset", "patsi-cedd", "--out", tmp_path]
    assert CliRunner().invoke(main, list(map(str, arguments))).exit_code == 0
    written = json.loads((tmp_path / "metrics.json").read_text())
    assert run.metrics["map"] == pytest.approx(expected, abs=1e-9)
    assert written["map"] == pytest.approx(expected, abs=1e-9)
    assert f"{expected:.3f}" in signed_in.get(run.get_absolute_url()).text


def test_the_gallerys_weights_add_up_to_the_scores(signed_in, photos, finished):
    tagging = Tagging(finished(photos, "patsi-cedd", k=6))
    page = signed_in.get(tagging.photo_url(0))
    [(_, tiles)] = page.context["galleries"]
    assert len(tiles) == 6
    for tag in page.context["tags"]:
        ranks = [rank for rank, tile in enumerate(tiles, 1) if tag.name in dict(tile.badges)]
        assert tag.score == pytest.approx(sum(1 / rank for rank in ranks))


def test_a_concepts_groups_match_its_precision_and_recall(signed_in, photos, finished):
    tagging = Tagging(finished(photos, "patsi-cedd"))
    column = int(tagging.prediction.decided.sum(axis=0).argmax())
    page = signed_in.get(tagging.concept_url(column))
    hits, false_alarms, misses = (group.count for group in page.context["groups"])
    metrics = tagging.result.concepts[page.context["concept"]]
    assert metrics["precision"] == pytest.approx(hits / (hits + false_alarms))
    assert metrics["recall"] == pytest.approx(hits / (hits + misses))
