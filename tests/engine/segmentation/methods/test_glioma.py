from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from labelpond.errors import InputError
from labelpond.progress import unreported
from labelpond.segmentation.phantoms import DrawnLesion, phantom
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.presets import PRESETS


def segment(scans, preset="glioma"):
    return PRESETS[preset].segment(PreparedCase(scans), 0, unreported)


def worst_dice(labels, reference):
    inside = (labels > 0) | (reference > 0)
    return f1_score(reference[inside], labels[inside], labels=[1, 2, 4], average=None).min()


@pytest.fixture(scope="module")
def case():
    return phantom("one", np.random.default_rng(0))


def test_it_divides_the_outline_that_tumour_gives(case):
    found = segment(case.scans)
    assert worst_dice(found.labels, case.mask.data) > 0.8
    assert np.array_equal(found.labels > 0, segment(case.scans, "tumour").labels)


def test_flair_and_t1ce_are_enough(case):
    labels = segment({name: case.scans[name] for name in ("flair", "t1ce")}).labels
    assert worst_dice(labels, case.mask.data) > 0.75


def test_standardised_scans_work(case):
    scans = {
        name: replace(scan, data=np.where(scan.data, (scan.data - 500) / 100, 0))
        for name, scan in case.scans.items()
    }
    assert worst_dice(segment(scans).labels, case.mask.data) > 0.7


def test_a_tumour_that_does_not_enhance_has_a_dark_core_and_nothing_enhancing(case):
    labels = segment({**case.scans, "t1ce": case.scans["t1"]}).labels
    assert set(np.unique(labels)) == {0, 1, 2}
    assert (labels[case.mask.data == 1] == 1).all()


def test_shading_across_a_tumour_is_not_taken_for_enhancement():
    scans = phantom("large", np.random.default_rng(0), [DrawnLesion((30, 0, 5), 36)]).scans
    t1 = scans["t1"]
    shading = np.exp(np.linspace(-0.6, 0.6, t1.data.shape[1]))[:, None]
    assert 4 not in segment({**scans, "t1ce": replace(t1, data=t1.data * shading)}).labels


def test_it_needs_a_t1ce_that_shows_the_tumour(case):
    with pytest.raises(InputError, match="Only a T1ce"):
        segment({"flair": case.scans["flair"]})
    bottom = replace(case.scans["t1ce"], data=case.scans["t1ce"].data[:, :, :15])
    with pytest.raises(InputError, match="does not cover"):
        segment({**case.scans, "t1ce": bottom})
