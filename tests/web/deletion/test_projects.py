from django.db.models.signals import post_delete, pre_delete

from labelpond_web.datasets import services
from labelpond_web.datasets.models import Photo
from labelpond_web.deletion.services import delete_project
from labelpond_web.jobs import store


def test_a_project_goes_with_its_files_a_few_photos_at_a_time(
    photos, project, finish_jobs, monkeypatch
):
    monkeypatch.setattr(services, "PHOTOS_PER_DELETION", 7)
    held = [0]  # Django announces all the rows that it has loaded before it deletes any

    def count(signal, **_):
        held.append(held[-1] + (1 if signal is pre_delete else -1))

    for signal in (pre_delete, post_delete):
        signal.connect(count, sender=Photo)
    try:
        delete_project(project)
    finally:
        for signal in (pre_delete, post_delete):
            signal.disconnect(count, sender=Photo)
    finish_jobs()
    assert max(held) == 7
    assert not Photo.objects.exists()
    assert not list(store.stored_keys())
