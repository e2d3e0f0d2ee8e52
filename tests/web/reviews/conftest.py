import pytest

from labelpond_web.projects.models import Role


@pytest.fixture
def run(photos, finished):
    return finished(photos, "patsi-cedd")


@pytest.fixture
def pair(owner, member):
    return [owner, member(Role.REVIEWER)]
