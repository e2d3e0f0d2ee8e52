from dataclasses import replace

import numpy as np
import pytest
from nibabel.affines import apply_affine
from sklearn.metrics import f1_score

from benchmarks import degraded
from labelpond.errors import InputError
from labelpond.segmentation.grids import crop
from labelpond.segmentation.outcome import Flag
from labelpond.segmentation.preparation import Preparation, find_preparation, mesh, prepare
from labelpond.segmentation.volume import Volume

POINTS_MM = np.array([(40, 40, 40), (-40, 40, -40), (40, -40, -40), (-40, -40, 40)])


def dice(found, true):
    return f1_score(true[::2, ::2, ::2].ravel(), found[::2, ::2, ::2].ravel())


def error_mm(matrix):
    return np.linalg.norm(apply_affine(matrix, POINTS_MM) - POINTS_MM, axis=1).max()


@pytest.fixture(scope="module")
def raw(head):
    """FLAIR with a coil's shading, and a T2 in thick slices for which the patient had moved."""
    rng = np.random.default_rng(1)
    movement = degraded.movement(head["t2"], 8, 8, rng)
    t2 = degraded.thickened(degraded.moved(head["t2"], movement), 4)
    scans = {"flair": degraded.biased(head["flair"], rng), "t2": t2}
    return scans, movement, find_preparation(scans)


def test_aligned_stripped_scans_pass_through_unchanged(stripped):
    scans = {**stripped, "t2": degraded.thickened(stripped["t2"], 4)}
    prepared = prepare(scans)
    assert all(prepared.scans[contrast] is scan for contrast, scan in scans.items())
    assert np.array_equal(prepared.brain_on("flair"), stripped["flair"].data > 0)
    assert (prepared.flags, prepared.notes) == ((), ())


@pytest.mark.parametrize("background", [0, -1024])
def test_a_stripped_scan_that_moved_is_put_back_without_resampling(stripped, background):
    movement = degraded.movement(stripped["t1"], 5, 5, np.random.default_rng(2))
    voxels = np.where(stripped["t1"].data, stripped["t1"].data, background)
    t1 = Volume(voxels, movement @ stripped["t1"].affine)
    prepared = prepare({"flair": stripped["flair"], "t1": t1})
    assert prepared.scans["t1"].data is voxels
    assert error_mm(prepared.scans["t1"].affine @ np.linalg.inv(stripped["t1"].affine)) < 0.5
    assert prepared.flags == (Flag.MOVEMENT,)


def test_a_raw_head_is_aligned_outlined_and_evened(raw, head, brain):
    scans, movement, found = raw
    prepared = found.apply(scans)
    assert error_mm(found.transforms["t2"] @ movement) < 0.5
    assert prepared.flags == (Flag.MOVEMENT,)
    assert dice(prepared.brain_on("flair"), brain.data) > 0.95

    def shading(scan):
        return np.std(np.log(scan.data / head["flair"].data)[brain.data])

    assert shading(prepared.scans["flair"]) < shading(scans["flair"]) / 3


def test_a_saved_preparation_gives_the_same_case(raw, tmp_path):
    scans, _, found = raw
    found.save(tmp_path / "saved")
    first, again = found.apply(scans), Preparation.load(tmp_path / "saved").apply(scans)
    for contrast in scans:
        assert np.array_equal(first.scans[contrast].data, again.scans[contrast].data)
        assert np.array_equal(first.scans[contrast].affine, again.scans[contrast].affine)
        assert np.array_equal(first.brain_on(contrast), again.brain_on(contrast))
    assert (first.flags, first.notes, first.with_skull) == (
        again.flags,
        again.notes,
        again.with_skull,
    )


def test_the_users_brain_mask_follows_the_scan_that_it_was_drawn_on(head, brain):
    movement = degraded.movement(brain, 8, 8, np.random.default_rng(3))
    half = brain.data & (np.arange(len(brain.data)) < 52)[:, None, None]
    t1, drawn = (Volume(data, movement @ brain.affine) for data in (head["t1"].data, half))
    assert dice(prepare({"flair": head["flair"], "t1": t1}, drawn).brain_on("flair"), half) > 0.99


def test_plain_images_are_outlined_on_their_own_grid(head, brain):
    plain = Volume(head["flair"].data, np.eye(4), has_spacing=False)
    assert dice(prepare({"scan": plain}).brain_on("scan"), brain.data) > 0.95


@pytest.mark.parametrize("is_padded", [False, True])
def test_a_view_that_cuts_the_brain_is_flagged(stripped, is_padded):
    t2 = degraded.cropped(stripped["t2"], 0.3)
    if is_padded:
        t2 = replace(t2, data=np.pad(t2.data, [(0, 0), (0, 0), (0, 20)]))
    prepared = prepare({"flair": stripped["flair"], "t2": t2})
    assert prepared.flags == (Flag.CROPPED_VIEW,)
    assert "t2" in prepared.notes[0]


def test_a_single_slice_is_outlined_roughly_and_flagged(head, brain):
    box = (slice(0, None), slice(0, None), slice(50, 51))
    prepared = prepare({"flair": crop(head["flair"], box)})
    assert dice(prepared.brain_on("flair"), brain.data[box]) > 0.9
    assert Flag.DOUBTFUL_BRAIN in prepared.flags


def test_a_blank_main_scan_is_refused_but_a_blank_helper_is_not(stripped):
    blank = replace(stripped["t2"], data=np.zeros_like(stripped["t2"].data))
    assert prepare({"flair": stripped["flair"], "t2": blank}).scans["t2"] is blank
    with pytest.raises(InputError, match="blank"):
        prepare({"flair": blank, "t2": stripped["t2"]})


def test_a_sphere_encloses_its_volume_and_its_normals_point_outwards():
    vertices = 50 * mesh.sphere()
    inside = mesh.enclosed(vertices, 1.5)
    assert inside.data.sum() * inside.voxel_ml == pytest.approx(4 / 3 * np.pi * 5**3, rel=0.005)
    np.testing.assert_allclose(mesh.normals(vertices), mesh.sphere(), atol=0.02)
