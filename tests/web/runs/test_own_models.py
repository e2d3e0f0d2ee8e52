"""Plug-ins, hub models and uploaded networks on the site."""

import json
import os
import shutil
import sys

import pytest
from django.urls import reverse

from labelpond.errors import InputError
from labelpond.files import sha256_of
from labelpond.public.plugins import REGISTRIES
from labelpond_web.comparisons.services.sweeps import start_sweep
from labelpond_web.runs.hub_models import offer_allowed_models
from labelpond_web.runs.services import apply_model, launch
from tests.examples import install_plugin
from tests.tiny_network import DESCRIPTION, write_threshold_network

GROUPS = ("labelpond.descriptors", "labelpond.annotators", "labelpond.segmentation_methods")


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return install_plugin(tmp_path_factory.mktemp("site-packages"))


@pytest.fixture
def uninstall(installed, own_registries, monkeypatch):
    """The example plug-in is installed, as a new process would find it, until this is called."""
    monkeypatch.syspath_prepend(installed)
    for registry, group in zip(REGISTRIES.values(), GROUPS, strict=True):
        registry._unloaded_plugins = group
    yield monkeypatch.undo
    sys.modules.pop("labelpond_example", None)


def test_a_plugin_is_offered_and_runs_and_its_pages_outlive_it(
    uninstall, photos, scans, finished, signed_in, owner, finish_jobs
):
    form = signed_in.get(reverse("launch", args=[photos.pk]), {"preset": "patsi-cedd"}).text
    assert 'value="centroids"' in form
    assert '<option value="brightness"' in form
    assert (
        "brightness"
        in signed_in.get(reverse("new-sweep", args=[photos.pk]), {"preset": "patsi-cedd"}).text
    )
    tagged = finished(photos, "centroids", **{"descriptor.bins": 32})
    assert tagged.metrics["map"] > finished(photos, "frequency").metrics["map"] + 0.1
    segmented = finished(scans, "learned-threshold", folds=2)
    assert segmented.metrics["dice"] > 0.5
    applied = apply_model(segmented, scans, owner)
    finish_jobs()
    applied.refresh_from_db()
    assert applied.metrics["dice"] > 0.5

    uninstall()
    pages = [each.get_absolute_url() for each in (tagged, segmented, applied, photos, scans)]
    pages += [reverse(name, args=[photos.pk]) for name in ("insights", "browse")]
    pages.append(reverse("browse", args=[photos.pk], query={"q": "a boat"}))
    for name in ("reproduce-run", "run-report"):
        pages += [reverse(name, args=[run.pk]) for run in (tagged, segmented)]
    pages.append(segmented.cases.first().get_absolute_url())
    assert {page: signed_in.get(page, follow=True).status_code for page in pages} == dict.fromkeys(
        pages, 200
    )
    again = apply_model(tagged, photos, owner)
    finish_jobs()
    again.job.refresh_from_db()
    assert "Install the plug-in" in again.job.error


def test_only_the_administrators_hub_models_are_fetched(
    photos, owner, finished, signed_in, own_registries, monkeypatch, tmp_path
):
    monkeypatch.setenv("LABELPOND_MODELS", "tests/dinov2-small")
    offer_allowed_models()
    form = signed_in.get(reverse("launch", args=[photos.pk]), {"preset": "patsi-cedd"}).text
    assert '<option value="hf:tests/dinov2-small"' in form
    for changes in (
        {"descriptor": "hf:other/model"},
        {"descriptor": "hf:tests/dinov2-small", "descriptor.name": "other/model"},
    ):
        with pytest.raises(InputError, match="may not fetch other/model"):
            launch(photos, owner, "patsi-cedd", changes)
    with pytest.raises(InputError, match="may not fetch other/model"):
        start_sweep(photos, owner, ["patsi-cedd"], {"descriptor": ["cedd", "hf:other/model"]})

    weights = shutil.copytree(os.environ["LABELPOND_WEIGHTS"], tmp_path / "weights")
    config = {"model_type": "dinov2", "num_attention_heads": 1}
    (weights / "dinov2-small" / "config.json").write_text(json.dumps(config))
    monkeypatch.setenv("LABELPOND_WEIGHTS", str(weights))
    run = finished(photos, "patsi-cedd", descriptor="hf:tests/dinov2-small")
    assert run.metrics == finished(photos, "patsi-cedd", descriptor="dinov2").metrics
    record = run.libraries["tests/dinov2-small"]
    assert sha256_of(weights / "dinov2-small" / "model.safetensors") in record
    assert "ONNX Runtime" in record


def test_an_uploaded_network_runs_and_can_be_applied(
    scans, signed_in, finish_jobs, owner, tmp_path
):
    def upload(description):
        graph = write_threshold_network(tmp_path, description)
        files = {"network": graph.open("rb"), "description": graph.with_suffix(".json").open("rb")}
        response = signed_in.post(reverse("upload-network", args=[scans.pk]), files)
        finish_jobs()
        return response

    assert "spacing_mm: Field required" in upload({"contrasts": ["flair"]}).text
    upload(DESCRIPTION | {"contrasts": ["flair", "t2"]})
    assert "takes 1 scans" in scans.runs.first().job.error
    assert signed_in.get(upload(DESCRIPTION).url).status_code == 200
    run = scans.runs.first()
    assert run.metrics["dice"] > 0.7
    apply_model(run, scans, owner)
    finish_jobs()
    assert scans.runs.first().metrics == run.metrics
