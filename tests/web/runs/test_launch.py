import shutil
from concurrent.futures import ThreadPoolExecutor

from django.db import connection
from django.template.loader import render_to_string
from django.urls import reverse

from labelpond_web.datasets.patients import delete_patient
from labelpond_web.projects.access import reach
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import launch


def post(client, dataset, **fields):
    return client.post(reverse("launch", args=[dataset.pk]), {"seed": 0, **fields})


def test_the_form_is_generated_from_the_presets_parameters(signed_in, scans):
    page = signed_in.get(reverse("launch", args=[scans.pk]), {"preset": "paper"})
    assert 'name="set-sfla.memeplexes"' in page.text
    page = signed_in.get(reverse("launch", args=[scans.pk]), {"preset": "tumour"})
    assert ("set-smoothing" in page.text, "click_mm" in page.text) == (True, False)


def test_a_run_records_its_whole_parameters(signed_in, photos):
    post(signed_in, photos, preset="patsi-cedd", seed=7, **{"set-k": "5", "set-distance": "l1"})
    run = photos.runs.get()
    assert (run.method().k, run.method().distance.order, run.seed) == (5, 1, 7)
    assert run.name == "patsi-cedd distance=l1 k=5"


def test_a_value_out_of_bounds_is_explained_and_kept(signed_in, photos):
    page = post(signed_in, photos, preset="patsi-cedd", **{"set-k": "-3"})
    assert "k: Input should be greater than or equal to 1" in page.text
    assert 'value="-3"' in page.text
    assert not photos.runs.exists()


def test_values_left_from_another_preset_are_ignored(signed_in, scans):
    post(signed_in, scans, preset="paper", **{"settings-of": "tumour", "set-bins": "32"})
    assert scans.runs.get().changes == []


def test_a_run_never_seems_done_before_it_has_its_metrics(photos, owner, finish_jobs):
    run = reach(owner, Run, pk=launch(photos, owner, "frequency").pk)
    finish_jobs()
    assert (run.job.is_done, run.metrics) == (False, {})


def test_a_launch_that_cannot_work_is_not_offered_and_is_refused(
    signed_in, imported, scenes, phantoms, owner, tmp_path
):
    bare = shutil.copytree(scenes, tmp_path / "bare", ignore=shutil.ignore_patterns("*.csv"))
    unlabelled = imported(bare, "photos")
    page = signed_in.get(reverse("launch", args=[unlabelled.pk])).text
    assert 'value="best" disabled' in page
    assert 'value="zero-shot" checked' in page
    assert "Launch all five" not in page
    one_patient = imported(phantoms / "phantom_01", "scans")
    assert (
        'value="trained" disabled' in signed_in.get(reverse("launch", args=[one_patient.pk])).text
    )
    assert "at least two patients" in post(signed_in, one_patient, preset="trained").text
    assert "no concepts yet" in post(signed_in, unlabelled, preset="zero-shot").text
    delete_patient(one_patient.cases.get(), owner)
    assert "dataset is empty" in post(signed_in, one_patient, preset="tumour").text
    assert not Run.objects.exists()
    assert post(signed_in, unlabelled, preset="zero-shot", **{"set-concepts": "sun"}).url


def test_runs_launched_together_get_different_names(photos, owner):
    def launch_one(_):
        try:
            return launch(photos, owner, "frequency").name
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(launch_one, range(4)))) == 4


def test_a_job_that_ends_while_its_page_is_drawn_offers_no_retry(photos, finished):
    job = finished(photos, "frequency").job
    panel = render_to_string("jobs/panel.html", {"job": job, "can_edit": True})
    assert "Retry" not in panel
    assert reverse("job-progress", args=[job.pk]) in panel
