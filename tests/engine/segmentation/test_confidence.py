import numpy as np
import pytest

from labelpond.segmentation.confidence import Assessment, assess
from labelpond.segmentation.outcome import Flag
from labelpond.segmentation.volume import Volume

RADIUS = np.linalg.norm(np.indices((80, 80, 80)) - 39.5, axis=0)
BRAIN = RADIUS < 38


def judged(probability, view=np.s_[:]):
    return assess(Volume(probability[view], np.eye(4)), probability[view] > 0.5, BRAIN[view])


def ball(radius_mm, edge_mm):
    return (0.5 + (radius_mm - RADIUS) / edge_mm).clip(0, 1)


def test_an_empty_mask_is_the_least_confident():
    assert judged(np.zeros_like(RADIUS)) == Assessment(0)


def test_a_small_lesion_and_a_vague_edge_lower_it():
    clear = judged(ball(20, 2))
    assert clear.confidence > 0.9
    assert not clear.flags
    assert judged(ball(6, 2)).confidence < clear.confidence - 0.05
    vague = judged(ball(20, 10))
    assert vague.confidence < clear.confidence - 0.1
    assert vague.flags == (Flag.UNSTEADY_OUTLINE,)


def test_half_a_ball_in_a_cropped_view_gets_the_dice_of_a_half():
    assert judged(ball(20, 1e-6), np.s_[:40]).confidence == pytest.approx(2 / 3, abs=0.01)


def test_a_single_slice_is_no_cropped_view():
    assert judged(ball(20, 1e-6), np.s_[40:41]).confidence == 1


def test_thick_slices_lower_it():
    box = np.zeros((20, 20, 8))
    box[5:15, 5:15, 3:5] = 1
    thin, thick = (
        assess(Volume(box, np.diag([1, 1, mm, 1])), box > 0, box >= 0).confidence for mm in (2, 8)
    )
    # Its top and bottom, of 100 mm² each, are 1.5 mm less sure. It holds 1,600 mm³.
    assert (thin, thick) == (1, round(3200 / (3200 + 300), 3))
