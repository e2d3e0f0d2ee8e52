"""What each release stored opens, whole, with today's code. Never change a recorded folder."""

import html
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from django.contrib.auth.models import User
from django.urls import resolve
from sklearn.metrics import f1_score

from labelpond.annotation import pipeline
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.concepts import Concept
from labelpond.annotation.descriptors.pretrained import Pretrained
from labelpond.annotation.labels import Answer
from labelpond.arrays import load_arrays
from labelpond.segmentation import filters
from labelpond.segmentation.known_schemas import BRATS
from labelpond.segmentation.methods.trained import prediction
from labelpond.segmentation.reading import read_volume
from labelpond_web.datasets.models import Dataset, Photo
from labelpond_web.datasets.undoing import undo
from labelpond_web.datasets.vectors import vector_cache
from labelpond_web.jobs.store import path_of
from labelpond_web.operations.audit import audit
from labelpond_web.operations.restore import restore
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.reviews.models import Review
from labelpond_web.reviews.queues.findings import ReviewResults
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import apply_model
from tests.released.installation import api_client, finish_jobs

RELEASES = [path.parent for path in sorted(Path(__file__).parent.glob("*/stored.tar.xz"))]
# Processors round sums and exponentials differently. Where a feature's last bit crosses a split of
# a tree, that voxel's probability jumps, so a few voxels may differ by any amount.
MOST_CHANGED_VOXELS = 0.01
# These releases' scan models read maps that `tumour` has since improved, so their masks may shift.
SHIFTING = [release for release in RELEASES if release.name in ("0.1.0", "0.2.0")]
EXACT = [release for release in RELEASES if release not in SHIFTING]
MOST_DICE_LOST = 0.005
LINK = re.compile(r'(?:href|src|hx-get)="(/(?!static/)[^"#]*)')


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, transactional_db, settings, tmp_path):
    settings.HOME = tmp_path
    shutil.unpack_archive(request.param / "stored.tar.xz", tmp_path, filter="data")
    restore(tmp_path / "backup")
    return request.param


def leaves(answer, path=()):
    if not isinstance(answer, dict | list):
        return {path: answer}
    parts = answer.items() if isinstance(answer, dict) else enumerate(answer)
    return {at: leaf for key, part in parts for at, leaf in leaves(part, (*path, key)).items()}


def tolerance(descriptors):
    """The networks round to 8 bits, which magnifies the differences between processors."""
    return 0.03 if any(isinstance(each, Pretrained) for each in descriptors) else 1e-4


def test_it_is_whole_and_the_api_answers_as_it_did(release):
    assert audit().is_clean
    recorded, client = json.loads((release / "answers.json").read_text()), api_client()
    then, now = leaves(recorded), leaves({url: client.get(url).json() for url in recorded})
    then = {path: leaf for path, leaf in then.items() if path[-1] != "verdict"}  # mere wording
    assert {path: now.get(path, "gone") for path in then} == pytest.approx(then)


def test_its_versions_have_their_labels_and_their_changes_can_be_undone(release, tmp_path):
    dataset = Dataset.objects.get(kind="photos")
    for version in dataset.versions.all():
        known, dense = version.photo_labels, tmp_path / "backup/content" / version.change.digest
        if dense.exists():  # the first two releases stored a matrix under this key
            stored, header = load_arrays(dense, version=2)
            assert list(known.labels.concepts) == header["concepts"]
            np.testing.assert_array_equal(known.photo_ids, stored["photo_ids"])
            np.testing.assert_array_equal(known.labels.split, stored["split"])
            answers = np.where(stored["tags"], Answer.YES, Answer.NO)
            np.testing.assert_array_equal(known.labels.answers(), answers)
    assert ReviewResults(Review.objects.get(run__dataset=dataset)).corrections == 0
    first, corrected, *renamed = dataset.versions.reverse()
    labels = undo(corrected.change, User.objects.get()).version.photo_labels.labels
    original = first.photo_labels.labels.tags  # later changes may have added columns
    np.testing.assert_array_equal(labels.tags[:, : original.shape[1]], original)
    expected = Concept("renamed", synonyms=("boat",)) if renamed else Concept("boat")
    assert labels.tree.concepts[0] == expected


def test_its_waiting_run_finishes_and_its_pages_open(release, client):
    finish_jobs()
    assert all(run.job.is_done for run in Run.objects.all())
    client.force_login(User.objects.get())
    runs = [run.get_absolute_url() for run in Run.objects.all()]
    waiting, seen = ["/", *runs], set()
    while waiting:
        url = waiting.pop()
        route = resolve(url.partition("?")[0])
        if (kind := (route.view_name, route.kwargs.get("run_id"))) not in seen:
            seen.add(kind)
            response = client.get(url, follow=True)
            assert response.status_code == 200, url
            if not response.streaming and "html" in response["Content-Type"]:
                waiting += map(html.unescape, LINK.findall(response.text))
    assert {"concept", "case-result", "review", "sweep"} <= {name for name, _ in seen}


def test_its_cached_vectors_are_those_computed_today(release, tmp_path):
    runs = Run.objects.filter(dataset__kind="photos").exclude(preset="")
    needs = list({each for run in runs for each in run.method().needs() if each.is_computed})
    # Up to 0.2.0, a user's own weights were known by the ends of their file, and so are not reused.
    for each in filter(lambda descriptor: isinstance(descriptor, Pretrained), needs):
        (recorded,) = vector_cache().folder.glob(f"{each.kind}-{each.version}-{'?' * 12}")
        recorded.rename(recorded.with_name(each.cache_key))
    photos, fresh = [photo.file() for photo in Photo.objects.all()], VectorCache(tmp_path / "fresh")
    pipeline.describe(photos, needs, fresh)
    hashes = [photo.sha256 for photo in photos]
    then, now = vector_cache().load(needs, hashes), fresh.load(needs, hashes)
    for descriptor in needs:
        old, new = then[descriptor].astype(float), now[descriptor].astype(float)
        assert np.linalg.norm(new - old) <= tolerance([descriptor]) * np.linalg.norm(old), (
            descriptor
        )


def test_its_models_predict_what_they_did(release):
    applied = list(Run.objects.filter(origin=Origin.APPLIED))
    assert {run.dataset.kind for run in applied} == {"photos", "scans"}
    for then in applied:
        if then.dataset.kind == "scans" and release in SHIFTING:
            assert dice_lost(then) <= MOST_DICE_LOST, then.name
        elif then.dataset.kind == "scans":
            assert share_of_changed_voxels(then) <= MOST_CHANGED_VOXELS, then.name
        else:
            scores = [Tagging(run).prediction.scores for run in (applied_again(then), then)]
            most = tolerance(then.method().needs())
            np.testing.assert_allclose(*scores, atol=most, err_msg=then.name)


@pytest.mark.parametrize("release", SHIFTING[-1:], indirect=True, ids=lambda folder: folder.name)
def test_a_scan_models_features_in_another_order_are_noticed(release, monkeypatch):
    maps = prediction.appearance_maps
    monkeypatch.setattr(prediction, "appearance_maps", lambda *given: maps(*given)[::-1])
    assert dice_lost(Run.objects.get(origin=Origin.APPLIED, dataset__kind="scans")) > MOST_DICE_LOST


@pytest.mark.parametrize("release", EXACT[-1:], indirect=True, ids=lambda folder: folder.name)
def test_a_slightly_changed_feature_of_a_scan_model_is_noticed(release, monkeypatch):
    blur = filters.blur
    monkeypatch.setattr(filters, "blur", lambda data, mm, spacing: blur(data, mm * 1.1, spacing))
    then = Run.objects.get(origin=Origin.APPLIED, dataset__kind="scans")
    assert share_of_changed_voxels(then) > MOST_CHANGED_VOXELS


def applied_again(then):
    now = apply_model(then.source, then.dataset, None)
    finish_jobs()
    assert Run.objects.get(pk=now.pk).job.error == ""
    return now


def dice_lost(then):
    """The most that any region's Dice against the references has fallen."""
    references = np.array(
        [read_volume(path_of(case.reference.mask)).data for case in then.cases.all()]
    )
    (old, _), (new, _) = maps_of(then), maps_of(applied_again(then))

    def dice(masks, region):
        return f1_score(region.of(references).ravel(), region.of(masks).ravel())

    return max(dice(old, region) - dice(new, region) for region in BRATS.regions)


def share_of_changed_voxels(then):
    """Of the voxels that either run finds possible, those whose label or probability differs."""
    (old_masks, old), (new_masks, new) = maps_of(then), maps_of(applied_again(then))
    changed = (old_masks != new_masks) | (np.abs(old - new) > 1.5 / 255)
    return changed.sum() / np.count_nonzero(old + new)


def maps_of(run):
    keys = zip(*run.cases.values_list("mask", "probability"), strict=True)
    return [np.array([read_volume(path_of(key)).data for key in kind]) for kind in keys]
