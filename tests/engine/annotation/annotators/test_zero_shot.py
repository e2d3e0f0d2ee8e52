import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from labelpond.annotation.annotators.zero_shot import ZeroShot
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.pipeline import fit
from labelpond.errors import InputError
from tests.engine.annotation.samples import training_of, word_photos


def nothing_but(concepts):
    return training_of({}, np.zeros((0, len(concepts))), concepts)


def test_the_datasets_concepts_are_found_by_name():
    concepts, tags, vectors = word_photos(200, (0.3,) * 4, noise=0.15)
    prediction = fit(ZeroShot(), nothing_but(concepts)).predict({DESCRIPTORS["siglip"]: vectors})
    assert average_precision_score(tags, prediction.scores) > 0.9


def test_the_setting_wins_and_repeats_are_dropped():
    model = fit(ZeroShot(concepts=("Sky", "sea", "sky ")), nothing_but(("other",)))
    assert model.concepts == ("Sky", "sea")


def test_names_are_read_as_words():
    texts = fit(ZeroShot(concepts=("red car", "red_car", "red/car")), nothing_but(())).fit.arrays
    assert (texts["texts"] == texts["texts"][0]).all()


def test_no_names_is_an_error():
    with pytest.raises(InputError, match="needs the concepts' names"):
        fit(ZeroShot(), nothing_but(()))
