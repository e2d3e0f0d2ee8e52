from dataclasses import replace

import numpy as np
import pytest
from django.urls import reverse

from labelpond.segmentation.known_schemas import BRATS, BRATS_2023
from labelpond.segmentation.reading import read_volume, write_volume
from labelpond.segmentation.schema import UNSTATED
from labelpond_web.comparisons.comparison import Mismatch, compare
from labelpond_web.comparisons.services.rescoring import rescore
from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.schemas import schema_after_import
from labelpond_web.datasets.undoing import restore
from labelpond_web.jobs.store import path_of
from labelpond_web.runs.models import Run


@pytest.fixture
def save_labels(scans, signed_in):
    def save(**changes):
        url = reverse("mask-labels", args=[scans.pk])
        shown = signed_in.get(url).context
        form = {
            f"{kind}-{field}": [row[field] for row in shown[f"{kind}s"]]
            for kind in ("label", "region")
            for field in shown[f"{kind}s"][0]
        }
        changed = {name.replace("_", "-"): values for name, values in changes.items()}
        return signed_in.post(url, form | changed, follow=True)

    return save


def test_the_schema_is_versioned_with_the_dataset(scans, owner, save_labels):
    first = scans.versions.get()
    assert first.schema == BRATS
    save_labels()
    assert "no label&#x27;s value" in save_labels(region_values=["", "1, 3", "4", ""]).text
    assert "same name" in save_labels(label_name=["a", "A", "b", ""]).text
    assert "must stay" in save_labels(label_name=["a", "", "b", ""]).text
    assert scans.versions.count() == 1

    save_labels(label_name=["Nekrose", "Ödem", "KM", "cavity"])
    labels = scans.versions.first().schema.labels
    assert [(each.value, each.meaning) for each in labels[2:]] == [(4, "enhancing"), (5, "")]
    restore(first, owner)
    assert scans.versions.first().schema == BRATS


def test_naming_only_the_labels_keeps_a_region_for_outlines():
    choices = Choices(regions=[("NCR", [1]), ("ED", [2]), ("ET", [3])])
    schema = schema_after_import(UNSTATED, [1, 2, 3], {}, choices)
    assert [region.name for region in schema.regions] == ["NCR", "ED", "ET", "whole tumour"]
    assert [label.meaning for label in schema.labels] == ["necrosis", "oedema", "enhancing"]


def test_the_preview_asks_what_1_2_and_3_mean(phantoms, tmp_path, sent, submit):
    scan, mask = min(phantoms.rglob("*_flair.nii.gz")), read_volume(min(phantoms.rglob("*_seg*")))
    write_volume(replace(mask, data=np.minimum(mask.data, 3)), path := tmp_path / "seg.nii.gz")
    imported = sent({"a_flair.nii.gz": scan.read_bytes(), "a_seg.nii.gz": path.read_bytes()})
    submit(imported)
    assert "Choose what they mean" in submit(imported, confirm="").text
    submit(imported, confirm="", mask_labels="brats2023")
    assert imported.project.datasets.get().current.schema == BRATS_2023


def test_runs_on_tissue_masks_can_be_compared(phantoms, tmp_path, added, finished):
    scan = read_volume(file := min(phantoms.rglob("*_t1.nii.gz")))
    cuts = [0, *np.quantile(scan.data[scan.data > 0], [0.2, 0.6])]
    classes = np.digitize(scan.data, cuts, right=True).astype(np.uint8)
    write_volume(replace(scan, data=classes), path := tmp_path / "seg.nii.gz")
    files = {"a_t1.nii.gz": file.read_bytes(), "a_seg.nii.gz": path.read_bytes()}
    dataset = added(files, mask_labels="tissue")
    comparison = compare([finished(dataset, "tissue") for _ in range(2)])
    assert {"dice:grey matter", "dice:CSF"} <= set(comparison.run_set.measures)


def test_added_masks_are_brought_into_the_datasets_values(scans, phantoms, tmp_path, added):
    first, second = (each.mask for each in scans.versions.get().references.all())
    known, scan = read_volume(path_of(first)), min(phantoms.rglob("*_flair.nii.gz"))

    def content(data):
        write_volume(replace(known, data=data.astype(np.uint8)), path := tmp_path / "m.nii.gz")
        return path.read_bytes()

    outline = known.data * (np.arange(known.data.shape[2]) % 2) > 0
    files = {
        "phantom_01_seg.nii.gz": content(outline),
        "phantom_02_seg.nii.gz": content(np.minimum(read_volume(path_of(second)).data, 3)),
        "new_flair.nii.gz": scan.read_bytes(),
        "new_seg.nii.gz": content(outline),
    }
    latest = added(files, scans).current
    masks = dict(latest.references.values_list("case__name", "mask"))
    assert (latest.schema, masks["phantom_02"], masks["new"]) == (BRATS, second, "")
    assert np.array_equal(read_volume(path_of(masks["phantom_01"])).data, known.data * outline)


def test_runs_are_compared_only_by_the_same_rules(scans, owner, finished, save_labels, finish_jobs):
    before = finished(scans, "paper", surface_tolerance_mm=15)
    assert before.regions == ["whole tumour"]
    save_labels(label_name=["a", "b", "c", ""])
    again = rescore(Run.objects.get(), owner)
    finish_jobs()
    again.refresh_from_db()
    assert again.metrics == before.metrics

    comparison = compare([before, finished(Run.objects.first().dataset, "paper")])
    assert "surface_dice:whole tumour" not in comparison.run_set.measures
    assert "tolerances differ" in comparison.notes[0]

    redefined = BRATS.with_regions([replace(BRATS.regions[1], name="whole tumour")])
    again.version.label_schema = redefined.model_dump(mode="json")
    again.version.save()
    with pytest.raises(Mismatch, match="different definitions of “whole tumour”"):
        compare([before, Run.objects.get(pk=again.pk)])
