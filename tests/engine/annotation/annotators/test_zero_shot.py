from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score

from labelpond.annotation.annotators.zero_shot import ZeroShot
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.pipeline import fit
from labelpond.annotation.pretrained import LOGIT_BIAS, LOGIT_SCALE
from labelpond.errors import InputError
from tests.engine.annotation.samples import meaning, training_of, word_photos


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


def weak_matches(count):
    """A third of the photos have "people", and lead by about 4. None has "giraffe"."""
    random, names = np.random.default_rng(0), ("people", "giraffe")
    present = random.random(count) < 1 / 3
    odds = random.normal(-13.5, 1, (count, 2)) + np.outer(present, [6, 0])
    texts = np.array([meaning(f"a photo of {name}.") for name in names])
    photos = (odds - LOGIT_BIAS) / LOGIT_SCALE @ np.linalg.pinv(texts.T)
    return names, present, {DESCRIPTORS["siglip"]: photos}


def test_the_collection_lowers_the_cut_of_a_broad_word_but_not_of_an_absent_one():
    names, present, vectors = weak_matches(300)
    blind = fit(ZeroShot(), nothing_but(names)).predict(vectors)
    model = fit(ZeroShot(), replace(nothing_but(names), collection=vectors))
    whole = model.predict(vectors)
    assert (
        f1_score(present, blind.decided[:, 0]) < 0.2 < 0.8 < f1_score(present, whole.decided[:, 0])
    )
    assert not whole.decided[:, 1].any()
    for row in range(10):
        alone = model.predict({key: array[[row]] for key, array in vectors.items()})
        assert np.array_equal(alone.decided[0], whole.decided[row])


def test_a_collection_of_one_thing_is_tagged_throughout():
    odds = np.random.default_rng(0).normal(0, 1.5, (200, 1))
    vectors = {
        DESCRIPTORS["siglip"]: (odds - LOGIT_BIAS) / LOGIT_SCALE * meaning("a photo of dog.")
    }
    model = fit(ZeroShot(), replace(nothing_but(("dog",)), collection=vectors))
    assert model.predict(vectors).decided.all()
