import io
from zipfile import ZipFile

import numpy as np
import pytest
from django.urls import reverse

from labelpond.segmentation.known_schemas import OUTLINE
from labelpond.segmentation.reading import read_volume
from labelpond_web.jobs.store import path_of
from labelpond_web.viewer.models import MaskEdit
from tests.web.viewer.requests import fetch, parts


@pytest.fixture
def mend(signed_in):
    """Saves what `change` makes of the mask on this page."""

    def save(url, change):
        scene = signed_in.get(url).context["scene"]
        mask = change(fetch(signed_in, scene["rows"][0]["mask"])[0])
        saved = signed_in.post(scene["editor"]["save"], parts(mask))
        return MaskEdit.objects.get(pk=saved.json()["edit"])

    return save


def counts(key):
    return np.bincount(read_volume(path_of(key)).data.ravel(), minlength=256)


def dabbed(mask):
    mask[tuple(np.argwhere(mask)[0])] = 4
    return mask


def test_a_mended_outline_is_shown_scored_packed_and_adopted(scans, signed_in, finished, mend):
    run = finished(scans, "tumour")
    rows = signed_in.get(run.get_absolute_url(), {"cases-sort": "-case"}).context["table"].page
    assert signed_in.get(rows[0].url).context["next"].url == rows[1].url
    assert signed_in.get(rows[1].url).context["next"] is None

    result = run.cases.first()
    url = result.get_absolute_url()
    halved = mend(url, lambda mask: mask * (np.arange(mask.shape[2]) % 2))
    assert (halved.schema, counts(halved.mask)[2:].any()) == (OUTLINE, False)
    page = signed_in.get(url)
    assert page.context["figures"][0][1] < 0.7 < result.headline["dice"]
    assert "Confidence 0." not in page.text  # which judges the run's own mask
    assert "Confidence 0." in signed_in.get(url, {"edit": "none"}).text
    assert reverse("download-edit", args=[halved.pk]) in page.text.partition("Download mask")[0]
    assert signed_in.get(url, {"edit": "none"}).context["figures"][0][1] == result.headline["dice"]

    edit = mend(f"{url}?edit=none", dabbed)
    assert counts(edit.mask)[[1, 4]].tolist() == [0, 1]
    packed = ZipFile(io.BytesIO(signed_in.get(reverse("run-masks", args=[run.pk])).getvalue()))
    assert packed.read(f"mended/{result}.nii.gz") == path_of(edit.mask).read_bytes()
    assert "1 case has been mended" in signed_in.get(run.get_absolute_url()).text

    signed_in.post(reverse("adopt-edit", args=[edit.pk]))
    before, after = (counts(each.mask) for each in result.reference.case.references.all())
    assert after[[1, 2, 4]] == pytest.approx(before[[1, 2, 4]], rel=0.2)


def test_a_mend_stays_on_its_page_when_another_is_adopted(scans, signed_in, mend):
    first, second = (
        reverse("view-case", args=[each.pk]) for each in scans.current.references.all()
    )
    kept, adopted = mend(first, dabbed), mend(second, dabbed)
    signed_in.post(reverse("adopt-edit", args=[adopted.pk]))
    latest = reverse("view-case", args=[kept.reference.case.references.last().pk])
    page = signed_in.get(latest, {"edit": kept.pk})
    assert list(page.context["edits"]) == [kept]
    assert signed_in.get(page.context["scene"]["rows"][0]["mask"]).status_code == 200
