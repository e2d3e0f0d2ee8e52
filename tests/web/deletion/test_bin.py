import html
import re
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import resolve, reverse
from django.utils import timezone

from labelpond_web.comparisons.services.sweeps import start_sweep
from labelpond_web.datasets.models import Dataset
from labelpond_web.deletion import bins
from labelpond_web.jobs import store
from labelpond_web.jobs.models import State
from labelpond_web.jobs.sweep import sweep
from labelpond_web.operations.audit import audit
from labelpond_web.projects.accounts import create_token
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.reviews.comments import add_comment
from labelpond_web.reviews.services import start_review
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import apply_model, launch

LINK = re.compile(r'(?:href|hx-get)="(/(?!static/)[^"#]*)')


@pytest.fixture
def api(owner):
    return Client(headers={"Authorization": f"Bearer {create_token(owner, 'test')}"})


def broken_links(client, *urls):
    """Follows the first link to each route from these pages, and from the pages that they link."""
    linked = {}
    for url in urls:
        for link in map(html.unescape, LINK.findall(client.get(url).text)):
            route = resolve(link.partition("?")[0])
            of_run = {route.kwargs.get(key) for key in ("run_id", "review_id", "result_id")}
            linked.setdefault((route.view_name, *of_run), link)
    return [url for url in (*urls, *linked.values()) if client.get(url).status_code >= 400]


def test_a_dataset_comes_back_whole_and_goes_for_good_after_14_days(
    photos, project, owner, finished, finish_jobs, signed_in, api
):
    run, waiting = finished(photos, "patsi-cedd"), launch(photos, owner, "patsi-cedd")
    add_comment(run, owner, "Worth keeping.")
    files = set(store.stored_keys())
    asked = signed_in.get(reverse("delete-dataset", args=[photos.pk]))
    assert {"2 runs", "1 comment"} <= set(asked.context["consequences"].going)

    assert api.delete(f"/api/datasets/{photos.pk}").status_code == 204
    sweep()
    finish_jobs()
    hidden = [photos, run, photos.photos.first()]
    assert {signed_in.get(each.get_absolute_url()).status_code for each in hidden} == {404}
    assert api.get(f"/api/projects/{project.pk}/datasets").json() == []
    assert Run.objects.get(pk=waiting.pk).job.state == State.CANCELLED
    assert set(store.stored_keys()) == files
    [entry] = api.get(f"/api/projects/{project.pk}/bin").json()
    assert (entry["kind"], entry["name"]) == ("dataset", photos.name)

    restored = api.post(f"/api/projects/{project.pk}/bin/restore", entry, "application/json")
    assert restored.status_code == 204
    finish_jobs()
    assert "Worth keeping." in signed_in.get(reverse("comments", args=[run.pk])).text
    assert Run.objects.get(pk=waiting.pk).metrics == run.metrics

    bins.put_in(photos, owner)
    assert abs(photos.in_bin_until - timezone.now() - timedelta(days=14)) < timedelta(minutes=1)
    Dataset.with_binned.update(in_bin_until=timezone.now() - timedelta(seconds=1))
    sweep()
    finish_jobs()
    assert not Dataset.with_binned.exists()
    assert not list(store.stored_keys())
    gone = api.post(f"/api/projects/{project.pk}/bin/restore", entry, "application/json")
    assert gone.status_code == 400


def test_derived_runs_outlive_a_sweep_and_its_dataset(
    photos, imported, scenes, project, owner, finish_jobs, signed_in
):
    other = imported(scenes, "photos")
    swept = start_sweep(photos, owner, ["patsi-cedd"], {"k": ["1", "5"]})
    finish_jobs()
    source, starred = photos.runs.all()
    photos.runs.filter(pk=starred.pk).update(is_starred=True)
    start_review(source, owner, [owner], "random", 2)
    applied = apply_model(source, other, owner)
    finish_jobs()
    pages = [applied.get_absolute_url(), Tagging(applied).photo_url(0), reverse("inbox")]
    lists = [reverse(name, args=[photos.pk]) for name in ("dataset", "reviews", "sweeps")]

    delete_sweep = reverse("delete-sweep", args=[swept.pk])
    asked = signed_in.get(delete_sweep).context["consequences"]
    assert asked.going == ["1 run", "1 review"]
    assert asked.staying == [f"1 starred run: “{starred}”", f"1 derived run: “{applied}”"]
    signed_in.post(delete_sweep)
    assert [entry.thing for entry in bins.entries(project)] == [swept]
    assert list(photos.runs.all()) == [starred]
    assert not broken_links(signed_in, *pages, *lists)
    signed_in.post(
        reverse("restore-from-bin", args=[project.pk]), {"kind": "sweep", "id": swept.pk}
    )
    assert photos.runs.count() == 2

    def galleries_after_emptying():
        signed_in.post(reverse("empty-bin", args=[project.pk]))
        finish_jobs()
        assert Tagging(Run.objects.get(pk=applied.pk)).model
        assert audit().is_clean
        return signed_in.get(pages[1]).context["galleries"]

    bins.put_in(source, owner)
    assert not broken_links(signed_in, swept.get_absolute_url())
    assert galleries_after_emptying()
    bins.put_in(photos, owner)
    assert not galleries_after_emptying()
    assert list(Run.with_binned.all()) == [applied]
    assert not broken_links(signed_in, *pages)


def test_deleting_a_patient_reaches_into_the_bin(
    scans, imported, phantoms, project, owner, finished, finish_jobs, signed_in
):
    run, trained, kept = (finished(scans, "paper") for _ in range(3))
    other = imported(phantoms, "scans")
    heir = launch(other, owner, "paper")
    Run.objects.filter(pk=trained.pk).update(model="fitted")
    Run.objects.filter(pk=heir.pk).update(source=trained)
    bins.put_in(trained, owner)
    bins.empty(project, owner)
    finish_jobs()
    bins.put_in(run, owner)
    result = kept.cases.first()
    case_page = reverse("view-case", args=[result.reference_id])
    assert str(run.cases.first().get_absolute_url()) not in signed_in.get(case_page).text

    url = f"{reverse('delete-patient', args=[scans.pk])}?case={result.reference.case_id}"
    assert f"“{heir}”" in signed_in.get(url).text
    signed_in.post(url)
    finish_jobs()
    assert set(Run.with_binned.all()) == {run, kept}
    bins.restore(project, "run", run.pk, owner)
    assert run.cases.count() == 1
    assert Run.objects.get(pk=run.pk).metrics["dice"] == run.cases.get().headline["dice"]
    assert not store.path_of(result.mask).exists()
