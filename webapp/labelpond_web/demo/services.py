from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction

from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.staging import Staging
from labelpond_web.demo.datasets import DEMOS
from labelpond_web.jobs.work import Phase
from labelpond_web.projects.models import Project


@transaction.atomic
def load_demo(project: Project, user: User) -> None:
    for name, demo in DEMOS.items():
        dataset = project.datasets.create(name=name, kind=demo.kind, is_synthetic=True)
        key = uuid4()
        Staging(key).create("synthetic data")
        draw = Phase("demo.draw", [{"name": name}])
        imports.start(project, user, key, Choices(preview=False), dataset, draw)
