from dataclasses import replace

import joblib
import numpy as np
import pytest
from sklearn.metrics import f1_score

from labelpond.arrays import save_arrays
from labelpond.errors import InputError
from labelpond.progress import unreported
from labelpond.segmentation.methods.trained.method import Trained
from labelpond.segmentation.methods.trained.model import NOTHING_FOUND, SEEN, TrainedModel
from labelpond.segmentation.outcome import Flag
from labelpond.segmentation.phantoms import DrawnLesion, phantom
from labelpond.segmentation.preparation import PreparedCase, prepare
from labelpond.segmentation.reading import CaseFiles, find_cases, load_case, write_volume
from labelpond.segmentation.run import train
from labelpond.segmentation.volume import Volume

QUICK = Trained(trees=30, samples=12_000, contrasts=("flair", "t1ce"))


def fitted(cases):
    with joblib.parallel_config("sequential"):
        return train(cases, QUICK)


def segment(model, scans):
    return model.segment(prepare(scans), 0, unreported)


def dice(found, true):
    return 2 * np.sum(found & true) / (found.sum() + true.sum())


def saved(case, folder, change_scan=lambda scan: scan, change_mask=lambda mask: mask):
    paths = {name: folder / f"{case.name}_{name}.nii.gz" for name in (*QUICK.contrasts, "seg")}
    for name, path in paths.items():
        volume = change_mask(case.mask) if name == "seg" else case.scans[name]
        write_volume(change_scan(volume), path)
    mask = paths.pop("seg")
    return CaseFiles(case.name, paths, mask)


@pytest.fixture(scope="module")
def training(phantoms):
    return find_cases(phantoms)[0]


@pytest.fixture(scope="module")
def model(training):
    return fitted(training).model


@pytest.fixture(scope="module")
def case():
    return phantom("new", np.random.default_rng(77), [DrawnLesion((28, 10, 10), 20)])


@pytest.fixture(scope="module")
def found(model, case):
    return segment(model, case.scans)


def test_it_learns_each_label(case, found):
    truth = case.mask.data
    assert dice(found.labels > 0, truth > 0) > 0.9
    inside = (found.labels > 0) | (truth > 0)
    assert f1_score(truth[inside], found.labels[inside], labels=[1, 2, 4], average=None).min() > 0.7
    assert found.probability[truth > 0].mean() > 0.8
    assert found.probability[truth == 0].mean() < 0.01
    assert not found.notes


def test_a_saved_model_gives_the_same_mask(model, case, found, tmp_path):
    model.save(tmp_path / "model")
    assert np.array_equal(
        segment(TrainedModel.load(tmp_path / "model"), case.scans).labels, found.labels
    )


def test_training_is_repeatable(model, training, tmp_path):
    model.save(tmp_path / "one")
    fitted(training).model.save(tmp_path / "two")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()


def test_orientation_scale_and_background_hardly_matter(model, case, found):
    turn = np.array([[0, 0, -1, 83], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]])
    scans = {
        name: Volume(scan.data[::-1].T * 7 - 1000, scan.affine @ turn)
        for name, scan in case.scans.items()
    }
    assert dice(segment(model, scans).labels.T[::-1] > 0, found.labels > 0) > 0.97


def test_a_finer_scan_gets_a_mask_on_its_own_grid(model, case, found):
    halve = np.diag([1, 1, 0.5, 1]) @ np.array([*np.eye(4)[:2], [0, 0, 1, -0.5], [0, 0, 0, 1]])
    flair = case.scans["flair"]
    scans = case.scans | {"flair": Volume(flair.data.repeat(2, axis=2), flair.affine @ halve)}
    labels = segment(model, scans).labels
    assert all(dice(labels == n, found.labels.repeat(2, axis=2) == n) > 0.8 for n in (1, 2, 4))


def test_a_second_lesion_is_kept(model):
    lesions = [DrawnLesion((30, 30, 5), 18), DrawnLesion((-30, -35, 10), 12)]
    case = phantom("two", np.random.default_rng(5), lesions)
    left = np.s_[: len(case.mask.data) // 2]
    assert dice(segment(model, case.scans).labels[left] > 0, case.mask.data[left] > 0) > 0.8


def test_a_healthy_brain_gets_an_empty_mask(model):
    found = segment(model, phantom("healthy", np.random.default_rng(6), []).scans)
    assert not found.labels.any()
    assert found.notes == (NOTHING_FOUND,)


def test_a_training_scan_is_recognised(model, training):
    assert SEEN in segment(model, load_case(training[0]).scans).notes


def test_a_case_unlike_the_training_scans_is_flagged(model, case, found):
    assert not found.flags
    assert found.confidence > 0.8
    mislabelled = segment(model, case.scans | {"t1ce": case.scans["t2"]})
    assert Flag.UNLIKE_TRAINING in mislabelled.flags
    assert "t1ce" in mislabelled.notes[-1]


def test_a_model_of_stripped_scans_takes_a_head_with_its_skull(model, case, found):
    brain = replace(case.mask, data=case.scans["flair"].data > 0)
    heads = {
        name: replace(scan, data=np.where(brain.data, scan.data, np.float32(900)))
        for name, scan in case.scans.items()
    }
    result = model.segment(PreparedCase(heads, brain, frozenset(heads)), 0, unreported)
    assert np.array_equal(result.labels, found.labels)


def test_a_lacking_contrast_is_named(model, case):
    with pytest.raises(InputError, match="needs flair, t1ce, and this case lacks t1ce"):
        segment(model, {"flair": case.scans["flair"], "t2": case.scans["t2"]})


def test_single_images_with_large_label_values(case, tmp_path):
    fullest = (case.mask.data > 0).sum(axis=(0, 1)).argmax()

    def image(volume, offset=0):
        return replace(volume, data=volume.data[:, :, [fullest + offset]])

    files = saved(case, tmp_path, image, lambda mask: replace(mask, data=(mask.data > 0) * 300))
    scans = {name: image(scan, 2) for name, scan in case.scans.items()}
    labels = segment(fitted([files]).model, scans).labels
    assert dice(labels == 300, image(case.mask, 2).data > 0) > 0.8


def test_it_learns_labels_that_are_no_tumour_without_flair(case, tmp_path):
    def fluid(case):
        return (case.scans["t2"].data > 700) & (case.mask.data == 0)

    paths = tmp_path / "t2.nii.gz", tmp_path / "seg.nii.gz"
    write_volume(case.scans["t2"], paths[0])
    write_volume(replace(case.mask, data=fluid(case).astype(np.uint8)), paths[1])
    method = QUICK.model_copy(update={"contrasts": None})
    model = train([CaseFiles("fluid", {"t2": paths[0]}, paths[1])], method).model
    other = phantom("other", np.random.default_rng(8), [DrawnLesion((-30, -20, 5), 20)])
    found = segment(model, {"t2": other.scans["t2"]}).labels > 0
    assert dice(found, fluid(other)) > 0.7
    assert found[other.mask.data > 0].mean() < 0.2


def test_empty_masks_are_refused(case, tmp_path):
    files = saved(case, tmp_path, change_mask=lambda mask: replace(mask, data=mask.data * 0))
    with pytest.raises(InputError, match="nothing to learn"):
        fitted([files])


def test_only_some_settings_change_after_fitting(model):
    assert model.with_method(QUICK.model_copy(update={"threshold": 0.7})).method.threshold == 0.7
    with pytest.raises(InputError, match="can change only"):
        model.with_method(QUICK.model_copy(update={"trees": 31}))


def test_other_and_damaged_files_are_refused(model, tmp_path):
    save_arrays(path := tmp_path / "model", {"scores": np.zeros(1)})
    with pytest.raises(InputError, match="not a segmentation model"):
        TrainedModel.load(path)
    model.save(path)
    path.write_bytes(path.read_bytes()[:-40] + bytes(40))
    with pytest.raises(InputError, match="damaged"):
        TrainedModel.load(path)
