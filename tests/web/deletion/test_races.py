"""SQLite has one writer, so these mean most with LABELPOND_TEST_ON_POSTGRES."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import pytest
from django.db import connection
from django.db.models.signals import pre_delete
from django.test import Client
from django.urls import reverse

from labelpond_web.deletion.services import delete_project
from labelpond_web.projects.accounts import create_token
from labelpond_web.projects.models import Project
from labelpond_web.reviews import comments
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import launch


@pytest.mark.parametrize("doomed", ["datasets", "projects"])
def test_a_deletion_succeeds_while_others_keep_writing(
    photos, project, owner, finished, finish_jobs, doomed
):
    run, token = finished(photos, "patsi-cedd"), create_token(owner, "test")
    requests = [
        ("get", reverse("tagging-file", args=[run.pk, "tags"]), {}),
        ("post", reverse("comments", args=[run.pk]), {"text": "Hello"}),
        ("post", reverse("dataset-settings", args=[photos.pk]), {"name": "Renamed"}),
    ]
    ready, over = Barrier(len(requests) + 1), Event()

    def keep_asking(request):
        (client := Client(raise_request_exception=False)).force_login(owner)
        method, url, data = request
        statuses = {getattr(client, method)(url, data).status_code}
        ready.wait(30)
        while not over.wait(0.02):
            statuses.add(getattr(client, method)(url, data).status_code)
        statuses.add(getattr(client, method)(url, data).status_code)
        connection.close()
        return statuses

    def dawdle(**_):
        time.sleep(0.3)  # after the deletion has listed the rows that it will take

    api = Client(headers={"Authorization": f"Bearer {token}"})
    pre_delete.connect(dawdle, sender=Run)
    with ThreadPoolExecutor(len(requests)) as pool:
        answers = pool.map(keep_asking, requests)
        try:
            ready.wait(30)
            target = photos if doomed == "datasets" else project
            assert api.delete(f"/api/{doomed}/{target.pk}").status_code == 204
            api.delete(f"/api/projects/{project.pk}/bin")
            finish_jobs()
        finally:
            over.set()
            pre_delete.disconnect(dawdle, sender=Run)
    for statuses in answers:
        assert statuses - {200, 202, 302} == {404}
    assert not Run.with_binned.exists()


def test_a_request_whose_subject_goes_midway_is_told_so(
    photos, project, owner, signed_in, monkeypatch
):
    run = launch(photos, owner, "patsi-cedd")
    add_comment = comments.add_comment

    def too_late(*arguments, **options):
        delete_project(project)
        return add_comment(*arguments, **options)

    monkeypatch.setattr("labelpond_web.reviews.views.comments.add_comment", too_late)
    assert signed_in.post(reverse("comments", args=[run.pk]), {"text": "Hi"}).status_code == 404
    assert not Project.objects.exists()


def test_a_launch_whose_dataset_goes_midway_is_not_refused_for_another_reason(
    photos, project, owner, monkeypatch
):
    def too_late(*arguments, **options):
        delete_project(project)
        return launch(*arguments, **options)

    monkeypatch.setattr("labelpond_web.runs.services.launch", too_late)
    api = Client(headers={"Authorization": f"Bearer {create_token(owner, 'test')}"})
    answer = api.post(
        f"/api/datasets/{photos.pk}/runs", {"preset": "patsi-cedd"}, "application/json"
    )
    assert answer.status_code == 404
