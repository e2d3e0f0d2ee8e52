import csv
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import labelpond
from labelpond.annotation import pipeline
from labelpond.annotation.descriptors.pretrained import Pretrained
from labelpond.annotation.presets import PRESETS
from labelpond.errors import InputError, InputWarning
from labelpond.settings import override

CHEAP = override(PRESETS["classic"], {"descriptors": "cedd,color-layout", "weights": ""})


@pytest.fixture
def sea(workspace):
    tables = (
        csv.DictReader(Path(name).read_text().splitlines()) for name in ("train.csv", "test.csv")
    )
    return {row["image"]: "sea" in row["labels"].split(",") for rows in tables for row in rows}


def test_answers_give_scores_for_other_photos(sea):
    Path("others/photos").mkdir(parents=True)
    others = list(sea)[::3]
    for name in others:
        Path("photos", name).rename(Path("others", name))
    teacher = labelpond.Teacher("photos", "sea", preset=CHEAP)
    for _ in range(2):
        screen = teacher.next(12)
        assert len(set(screen) - set(teacher.answers)) == 12
        teacher.answer({path: sea[path] for path in screen})
    scores = teacher.score("others")
    assert sorted(scores) == sorted(others)
    assert average_precision_score([sea[path] for path in scores], list(scores.values())) > 0.8
    alone = Path("others", others[0])
    assert teacher.score([alone]) == {str(alone): scores[others[0]]}
    guessed = {path: score >= 0.5 for path, score in teacher.score().items()}
    assert teacher.tags == guessed | teacher.answers
    assert teacher.score(screen) == {path: teacher.score()[path] for path in screen}


def test_estimates_come_only_from_a_sample_that_was_asked_for(sea):
    examples = [f"photos/{path}" for path in sea if sea[path]][:2]
    teacher = labelpond.Teacher("photos", examples=examples, preset=CHEAP)
    assert list(teacher.answers.values()) == [True, True]
    with pytest.raises(InputError, match="need a sample"):
        teacher.estimates()
    teacher.answer({path: np.bool_(sea[path]) for path in teacher.next(24, sample=6)})
    estimates = teacher.estimates()
    assert (estimates.sample_size, estimates.tagged) == (6, sum(teacher.tags.values()))
    assert " to " in f"{estimates.recall:.0%}"


def test_bad_answers_change_nothing(sea):
    teacher, photo = labelpond.Teacher("photos", "sea", preset=CHEAP), next(iter(sea))
    for answers, message in [
        ({photo: True, "other.jpg": True}, "not among"),
        ({photo: "no"}, "True or False"),
    ]:
        with pytest.raises(InputError, match=message):
            teacher.answer(answers)
    assert teacher.answers == {}


def test_without_weights_it_falls_back_on_the_classic_descriptors(sea, monkeypatch):
    def offline(descriptors, *_):
        if any(isinstance(each, Pretrained) for each in descriptors):
            raise InputError("There is no connection.")

    monkeypatch.setattr(Pretrained, "pending_downloads", lambda _: {"weights": 1})
    monkeypatch.setattr(pipeline, "prepare", offline)
    photos = [f"photos/{path}" for path in list(sea)[:3]]
    with pytest.warns(InputWarning, match="classic descriptors.*no connection"):
        assert sorted(labelpond.Teacher(photos, "sea").next()) == sorted(photos)
