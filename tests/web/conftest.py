"""The site's tests run its jobs in this process, when they call `finish_jobs`."""

import pytest
from django.contrib.auth.models import User

from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.runner import run_next
from labelpond_web.projects.services import create_project
from labelpond_web.runs.services import launch
from tests.uploading import upload_archive


@pytest.fixture(autouse=True)
def home(transactional_db, settings, tmp_path):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    return settings.HOME


@pytest.fixture
def owner():
    return User.objects.create_user("owner")


@pytest.fixture
def project(owner):
    return create_project(owner, "Project")


@pytest.fixture
def member(project):
    def add(role):
        user = User.objects.create_user(role.label.lower())
        project.memberships.create(user=user, role=role)
        return user

    return add


@pytest.fixture
def signed_in(client, owner):
    client.force_login(owner)
    return client


@pytest.fixture
def finish_jobs():
    def finish():
        while any(run_next(queue, "test") for queue in Queue):
            pass

    return finish


@pytest.fixture
def imported(project, owner, zip_of, finish_jobs):
    def make(folder, kind):
        sent = upload_archive(project, owner, zip_of(folder), name=folder.name, kind=kind)
        finish_jobs()
        return project.datasets.get(imports=sent)

    return make


@pytest.fixture
def photos(imported, scenes):
    return imported(scenes, "photos")


@pytest.fixture
def scans(imported, phantoms):
    return imported(phantoms, "scans")


@pytest.fixture
def finished(owner, finish_jobs):
    def run(dataset, preset, **changes):
        launched = launch(dataset, owner, preset, changes)
        finish_jobs()
        launched.refresh_from_db()
        assert launched.job.is_done, launched.job.error
        return launched

    return run
