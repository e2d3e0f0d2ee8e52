import pytest
from django.test import Client

from labelpond_web.projects.accounts import create_token


@pytest.fixture
def api(owner):
    client = Client(headers={"Authorization": f"Bearer {create_token(owner, 'test')}"})

    def call(method, path, body=None, status=200):
        response = getattr(client, method)(f"/api{path}", body, content_type="application/json")
        assert response.status_code == status, response.text
        return response.json()

    return call


def test_a_session_or_a_revoked_token_is_not_enough(api, signed_in, owner):
    assert signed_in.get("/api/projects").status_code == 401
    api("get", "/projects")
    owner.tokens.all().delete()
    api("get", "/projects", status=401)


def test_an_import_waits_in_its_preview_for_corrections(api, project, scenes, zip_of, finish_jobs):
    content = zip_of(scenes).read_bytes()
    files = [{"path": "scenes.zip", "size": len(content), "modified": 0}]
    upload = api("post", f"/projects/{project.pk}/uploads", {"files": files})
    upload = api("put", f"/uploads/{upload['id']}?offset=0", content)
    path = f"/imports/{upload['import_id']}"
    finish_jobs()
    assert api("get", path)["is_in_preview"]
    api("post", f"{path}/choices", {"name": "Renamed"})
    api("post", f"{path}/confirm")
    finish_jobs()
    [dataset] = api("get", f"/projects/{project.pk}/datasets")
    assert (dataset["name"], dataset["current"]["counts"]["photos"]) == ("Renamed", 60)


def test_only_a_list_of_files_may_be_larger_than_djangos_limit(api, project, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    files = [{"path": f"{number}.jpg", "size": 1, "modified": 0} for number in range(100)]
    assert api("post", f"/projects/{project.pk}/uploads", {"files": files})["size"] == 100
    assert "too large" in api("post", "/projects", {"name": "a" * 1000}, status=400)["detail"]


def test_from_launch_to_sign_off(api, photos, finish_jobs):
    launch = f"/datasets/{photos.pk}/runs"
    refused = api("post", launch, {"preset": "patsi-cedd", "settings": {"k": 0}}, status=400)
    assert refused["detail"].startswith("k: ")
    baseline, run = (api("post", launch, {"preset": p})["id"] for p in ("frequency", "patsi-cedd"))
    finish_jobs()

    before, after = (api("get", f"/runs/{pk}")["metrics"]["map"] for pk in (baseline, run))
    comparison = api("get", f"/comparison?run={baseline}&run={run}")
    assert comparison["differences"][str(run)]["estimate"] == pytest.approx(after - before)
    api("get", f"{launch}?offset={10**30}", status=422)
    [photo] = api("get", f"/runs/{run}/photos?limit=1&offset=3")["items"]
    assert photo["tags"][0] == max(photo["scores"], key=photo["scores"].get)

    review = api("post", f"/runs/{run}/reviews", {"size": 1})["id"]
    [verdict] = api("get", f"/reviews/{review}/verdicts")["items"]
    api("put", f"/verdicts/{verdict['id']}", {"tags": [*verdict["proposed"], "kite"]})
    assert api("get", f"/reviews/{review}")["precision"]["share"] == 1
    assert api("post", f"/reviews/{review}/apply")["number"] == 2
    thread = api("post", f"/runs/{run}/comments", {"text": "Why?", "photo_id": photo["id"]})
    reply = api("post", f"/comments/{thread['id']}/replies", {"text": "Because."})
    assert (reply["photo_id"], reply["author"]) == (photo["id"], "owner")
    seen = api("get", f"/runs/{run}/sign-offs")
    assert api("post", f"/runs/{run}/sign-offs", seen)["signer"] == "owner"


def test_cases_come_with_their_metrics(api, scans, finished):
    run = finished(scans, "paper")
    cases = api("get", f"/runs/{run.pk}/cases")["items"]
    assert [case["metrics"] for case in cases] == [each.outcome.metrics for each in run.cases.all()]
