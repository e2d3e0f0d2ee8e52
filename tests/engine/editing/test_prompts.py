import numpy as np
import pytest
from scipy import ndimage

from benchmarks.clicking import dice, next_click
from labelpond.editing.appearance import Appearance
from labelpond.editing.boxes import outline_in_box
from labelpond.editing.mask import EditedMask
from labelpond.editing.prompts import Prompt, apply_prompt
from labelpond.errors import InputError
from labelpond.segmentation.grids import bounding_box
from labelpond.segmentation.known_schemas import BRATS, OUTLINE, TISSUE
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.volume import Volume


def click(point, include, *values):
    return Prompt(np.array([point]), include, frozenset(values))


@pytest.fixture
def truth(case):
    return case.mask.data.copy()


@pytest.fixture
def topless(truth):
    """The mask without the top of the tumour, and a click in the middle of that."""
    labels = truth.copy()
    labels[:, :, bounding_box(truth)[2].stop - 5 :] = 0
    return labels, next_click(labels > 0, truth > 0)[0]


def corners_of(mask, margin):
    return np.array([(side.start, side.stop - 1) for side in bounding_box(mask, margin)]).T


def test_one_click_restores_a_missing_part_and_only_adds(appearance, truth, topless):
    labels, point = topless
    before = labels.copy()
    apply_prompt(EditedMask(labels, BRATS), appearance, click(point, True, 2))
    assert dice(labels != before, truth != before) > 0.75
    assert np.array_equal(labels[before > 0], before[before > 0])
    assert set(labels[labels != before]) == {2}


def test_one_click_removes_a_leak(appearance, truth):
    labels, box = (truth > 0).astype(np.uint8), bounding_box(truth)
    x, y, z = box[0].start + 12, box[1].stop, (box[2].start + box[2].stop) // 2
    labels[x - 3 : x + 4, y - 3 : y + 6, z - 3 : z + 4] = 1
    leak = np.count_nonzero(labels > truth)
    point, include = next_click(labels > 0, truth > 0)
    apply_prompt(EditedMask(labels, OUTLINE), appearance, click(point, include, 1))
    assert np.count_nonzero((labels > 0) != (truth > 0)) < leak / 3


@pytest.mark.parametrize(("is_outlined", "miss_mm"), [(True, 8), (True, 20), (False, 20)])
def test_a_click_that_misses_the_tumour_floods_no_healthy_tissue(
    appearance, truth, is_outlined, miss_mm
):
    labels, middle = np.uint8((truth > 0) & is_outlined), np.argwhere(truth).mean(axis=0)
    edge = bounding_box(truth)[1].stop - 1
    point = int(middle[0]), edge + round(miss_mm / appearance.spacing_mm[1]), int(middle[2])
    apply_prompt(EditedMask(labels, OUTLINE), appearance, click(point, True, 1))
    assert labels[point] > truth[point]
    assert np.count_nonzero(labels > truth) * appearance.spacing_mm.prod() / 1000 < 10


def test_a_missed_tumour_is_no_flood(appearance, truth):
    labels = np.zeros_like(truth)
    point, _ = next_click(labels > 0, truth == 2)
    apply_prompt(EditedMask(labels, OUTLINE), appearance, click(point, True, 1))
    assert np.count_nonzero(labels[truth > 0]) * appearance.spacing_mm.prod() / 1000 > 10


def test_painted_voxels_and_earlier_clicks_are_respected(appearance, truth, topless):
    labels, point = topless
    painted, refused = np.zeros_like(labels, bool), point + np.array([2, 0, 0])
    painted[:, point[1] + 2] = True
    before, earlier = labels.copy(), [click(refused, False, 1, 2, 4)]
    mask = EditedMask(labels, BRATS, painted=painted)
    apply_prompt(mask, appearance, click(point, True, 2), earlier)
    assert (labels != before).sum() > 50
    assert truth[tuple(refused)] > labels[tuple(refused)] == 0
    assert np.array_equal(labels[painted], before[painted])


@pytest.mark.parametrize("locked", [frozenset(), frozenset([2])])
def test_a_label_takes_from_its_neighbours_unless_they_are_locked(appearance, truth, locked):
    labels = np.where(truth == 4, 2, truth)
    point, _ = next_click(labels == 4, truth == 4)
    apply_prompt(EditedMask(labels, BRATS, locked), appearance, click(point, True, 4))
    assert np.array_equal(labels > 0, truth > 0)
    assert (labels == 4).any() != bool(locked)
    assert (truth[labels == 4] == 4).sum() >= 0.8 * (labels == 4).sum()


def test_excluding_a_part_leaves_no_hole_and_spares_other_labels(appearance, truth):
    labels, point = truth.copy(), np.argwhere(truth == 4)[100]
    mask = EditedMask(labels, BRATS)
    apply_prompt(mask, appearance, click(np.argwhere(truth == 2)[0], False, 4))
    assert np.array_equal(labels, truth)
    apply_prompt(mask, appearance, click(point, False, 4))
    assert labels[tuple(point)] in (1, 2)
    assert np.array_equal(labels > 0, truth > 0)
    assert set(truth[labels != truth]) == {4}


def test_a_scribble_takes_in_all_its_voxels(appearance, truth, topless):
    labels, point = topless
    stroke = point + np.outer(np.arange(-4, 5), [1, 0, 0])
    before = labels.copy()
    apply_prompt(EditedMask(labels, BRATS), appearance, Prompt(stroke, True, frozenset([2])))
    assert labels[tuple(stroke.T)].all()
    assert dice(labels != before, truth != before) > 0.7


@pytest.mark.parametrize("part", [np.s_[:, :, 38:39], np.s_[:, :, ::4], np.s_[40:70, 30:60]])
def test_any_prompt_holds_on_any_grid(case, part):
    scans = {"flair": Volume(case.scans["flair"].data[part], np.diag([0.5, 2, 7, 1]))}
    appearance, labels = Appearance.of(PreparedCase(scans), "flair"), case.mask.data[part].copy()
    rng, inside, earlier = np.random.default_rng(0), np.argwhere(scans["flair"].data), []
    for point in [*rng.choice(inside, 4), *rng.choice(np.argwhere(labels), 4)]:
        earlier.append(click(point, not labels[tuple(point)], *rng.choice([[1, 2, 4], [2, 2, 2]])))
        apply_prompt(EditedMask(labels, BRATS), appearance, earlier[-1], earlier[:-1])
        assert all(bool(labels[tuple(each.points[0])]) == each.include for each in earlier)


def test_a_click_outside_the_head_is_refused(appearance, truth):
    with pytest.raises(InputError, match="outside"):
        apply_prompt(EditedMask(truth, BRATS), appearance, click((-1, 0, 0), True, 2))


def test_a_box_outlines_its_label_and_erases_nothing(appearance, truth):
    labels = np.where(truth == 4, 2, truth)
    outline_in_box(EditedMask(labels, BRATS), appearance, corners_of(truth == 4, 1), 4, "t1ce")
    assert dice(labels == 4, truth == 4) > 0.8
    assert labels[truth > 0].all()
    assert dice(labels == 1, truth == 1) > 0.8


def test_a_box_on_a_tissue_mask_erases_no_tissue(case, appearance, truth):
    t1 = case.scans["t1"].data
    labels = np.uint8(t1 > 0) + np.digitize(t1, np.quantile(t1[t1 > 0], [0.2, 0.6])).astype("u1")
    before, corners = labels.copy(), corners_of(truth, 2)
    missing = (labels == 3) & (np.arange(labels.shape[2]) == corners[:, 2].sum() // 2)
    labels[missing] = 2
    outline_in_box(EditedMask(labels, TISSUE), appearance, corners, 3, "t1")
    assert labels[before > 0].all()
    assert set(labels[(labels != before) & ~missing]) <= {3}
    box = bounding_box(truth, 2)
    assert (labels[box][missing[box]] == 3).mean() > 0.7


def test_a_box_finds_a_lesion_on_an_empty_mask(appearance, truth):
    labels = np.zeros_like(truth)
    outline_in_box(EditedMask(labels, OUTLINE), appearance, corners_of(truth, 2), 1, "flair")
    assert dice(ndimage.binary_fill_holes(labels), truth > 0) > 0.85


def test_an_appearance_survives_saving(appearance, tmp_path):
    appearance.save(tmp_path / "saved")
    loaded = Appearance.load(tmp_path / "saved")
    assert (loaded.box, loaded.contrasts) == (appearance.box, appearance.contrasts)
    assert np.array_equal(loaded.intensities, appearance.intensities)
