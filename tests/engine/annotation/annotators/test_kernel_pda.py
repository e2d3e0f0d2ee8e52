from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score

from labelpond.annotation.annotators.kernel import validation
from labelpond.annotation.annotators.kernel.annotator import KernelPda
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.pipeline import fit
from labelpond.errors import InputError
from labelpond.settings import override
from tests.engine.annotation.samples import training_of, word_photos

SIGLIP = DESCRIPTORS["siglip"]
COMMON, RARE = (0.9, 0.5, 0.2, 0.1, 0.05), (0.04,) * 20


def trial(count, shares, concepts=None, noise=0.3, **settings):
    """A model, and its prediction and the truth for 2,000 other photos."""
    words, tags, vectors = word_photos(count + 2000, shares, noise)
    tags[: len(shares)] |= np.diag(~tags[:count].any(axis=0))[: len(shares)]
    training = training_of({SIGLIP: vectors[:count]}, tags[:count], concepts or words)
    model = fit(override(KernelPda(descriptors=(SIGLIP,)), settings), training)
    return model, model.predict({SIGLIP: vectors[count:]}), tags[count:]


def mean_ap(*arguments, **settings):
    _, prediction, truth = trial(*arguments, **settings)
    return average_precision_score(truth, prediction.scores)


def test_scores_are_calibrated_on_new_photos():
    _, prediction, truth = trial(1500, COMMON)
    bins = np.digitize(prediction.scores, [0.1, 0.3, 0.5, 0.7, 0.9])
    for cells in (bins == index for index in range(6)):
        assert truth[cells].mean() == pytest.approx(prediction.scores[cells].mean(), abs=0.06)


def test_validation_foretells_the_test():
    model, prediction, truth = trial(600, COMMON)
    tested = {
        "map": average_precision_score(truth, prediction.scores),
        "f_macro": f1_score(truth, prediction.decided, average="macro"),
    }
    assert model.fit.validation == pytest.approx(tested, abs=0.05)


@pytest.mark.parametrize("target", [0.6, 0.9])
def test_tags_reach_the_precision_asked_for(target):
    _, prediction, truth = trial(600, COMMON[1:], noise=0.5, precision=target)
    assert truth[prediction.decided].mean() == pytest.approx(target, abs=0.04)
    assert not prediction.decided.any(axis=1).all()


def test_names_help_rare_concepts():
    assert mean_ap(60, RARE) > mean_ap(60, RARE, names=False) + 0.2


@pytest.mark.parametrize("count", [25, 200])
def test_names_that_are_codes_change_nothing(count):
    codes = tuple(f"c{column}" for column in range(20))
    assert mean_ap(count, RARE, codes) == mean_ap(count, RARE, codes, names=False)


def test_codes_among_words_are_told_apart():
    concepts = tuple(f"thing {column}" if column < 12 else f"c{column}" for column in range(20))
    model, _, _ = trial(300, RARE, concepts)
    assert model.fit.arrays["names.weights"].any(axis=0).tolist() == [True] * 12 + [False] * 8


def test_the_low_rank_form_is_nearly_as_good():
    few = {"names": False, "kernel.landmarks": 200}
    assert len(trial(600, COMMON, **few)[0].fit.arrays["landmarks"]) == 200
    assert mean_ap(600, COMMON, **few) > mean_ap(600, COMMON, names=False) - 0.02


def test_tuning_sharpens_the_kernel_for_a_fine_pattern():
    points = np.random.default_rng(0).uniform(-1, 1, (900, 2))
    squares = (np.floor(points * 3).sum(axis=1, keepdims=True) % 2).astype(bool)
    own = DESCRIPTORS["own"]
    fitted = fit(KernelPda().on(own), training_of({own: points}, squares)).fit
    assert fitted.tuned["sharpness"] > 2
    assert fitted.validation["map"] > 0.9


def test_a_fine_grid_is_compared_by_how_its_cells_vary_together():
    random, grid = np.random.default_rng(0), DESCRIPTORS["grid20-rgb"]
    tags, cells = random.random((60, 1)) < 0.5, random.normal(size=(60, 400, grid.cell_width))
    cells[:, :, 3] += np.where(tags, 1, -1) * cells[:, :, 4]
    training = training_of({grid: cells.reshape(60, -1).astype(np.float16)}, tags)
    assert fit(KernelPda().on(grid), training).fit.validation["map"] > 0.99


def test_suspects_come_from_beyond_the_calibration_sample(monkeypatch):
    monkeypatch.setattr(validation, "CALIBRATION_PHOTOS", 100)
    concepts, tags, vectors = word_photos(600, COMMON[1:], noise=0.1)
    training = training_of({SIGLIP: vectors}, tags.copy(), concepts)
    tags[:10, 0] ^= True
    suspects = fit(KernelPda().on(SIGLIP), replace(training, tags=tags)).fit.suspects
    assert len(set(suspects.rows[:15]) & set(range(10))) >= 9


def test_weights_must_match_the_descriptors():
    with pytest.raises(InputError, match="as many weights as descriptors"):
        override(KernelPda(), {"weights": "1,2,3"})
