import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import make_multilabel_classification
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

import labelpond
from labelpond import Tagger

ANNOTATORS = ["best", "patsi-cedd", "pda-cedd"]
X, Y = make_multilabel_classification(900, 30, n_classes=4, length=100, random_state=0)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("preset", ANNOTATORS)
def test_it_passes_scikit_learns_checks(preset):
    results = check_estimator(Tagger(preset), on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []
    assert sum(each["status"] == "passed" for each in results) > 50


@pytest.mark.parametrize("preset", ANNOTATORS)
def test_any_annotators_probabilities_rank_well_and_add_up(preset):
    chances = Tagger(preset).fit(X[:600], Y[:600]).predict_proba(X[600:])
    assert average_precision_score(Y[600:], chances) > 0.85
    assert chances.mean(axis=0) == pytest.approx(Y[600:].mean(axis=0), abs=0.06)


def test_a_concept_with_no_example_keeps_its_column():
    tags = pd.DataFrame({"never": 0, "first": Y[:100, 0], "second": Y[:100, 1]})
    tagger = Tagger("pda-cedd").fit(X[:100], tags)
    assert list(tagger.classes_) == ["never", "first", "second"]
    assert tagger.predict_proba(X[100:])[:, 0].max() < 1e-6


def test_a_grid_search_can_change_the_annotator():
    grid = {"preset": ["frequency", "pda-cedd"]}
    search = GridSearchCV(Tagger(), grid, scoring="f1_macro", cv=2).fit(X[:200], Y[:200])
    assert search.best_params_ == {"preset": "pda-cedd"}


def test_photos_are_tagged_as_annotate_tags_them(workspace):
    expected = labelpond.annotate("photos", "train.csv", "test.csv", preset="patsi-cedd")
    labels = pd.read_csv("train.csv")
    tagger = Tagger("patsi-cedd").fit("photos/" + labels["image"], labels["labels"].str.split(","))
    images = [Image.open(f"photos/{name}") for name in expected.photos]
    for photos in (images, np.array(images)):
        assert list(map(set, tagger.predict(photos))) == list(map(set, expected.tags.values()))


def test_it_works_without_scikit_learn():
    code = (
        "import sys; sys.modules['sklearn'] = None; import labelpond; "
        "tagger = labelpond.Tagger('pda-cedd').fit([[0], [1], [8], [9]], list('aabb')); "
        "print(*tagger.predict([[7]]))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "b\n"
