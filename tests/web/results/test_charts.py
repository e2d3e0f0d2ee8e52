import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from labelpond_web.results.annotation.ordering import highest
from labelpond_web.results.views.annotation.charts import precision_recall


def test_a_rare_concepts_curve_among_many_photos_encloses_its_average_precision():
    random, truth = np.random.default_rng(0), np.arange(100_000) < 20
    scores = random.normal(size=len(truth)) + 4 * truth
    curve = precision_recall(scores, truth)["data"][0]
    area = np.diff(curve["x"]) @ curve["y"][1:]
    assert area == pytest.approx(average_precision_score(truth, scores), abs=1e-3)


@pytest.mark.parametrize("count", [0, 1, 7, 50, 51])
def test_the_highest_are_the_start_of_a_stable_sort(count):
    values = np.random.default_rng(0).integers(9, size=50)
    assert highest(values, count).tolist() == sorted(range(50), key=lambda at: -values[at])[:count]
