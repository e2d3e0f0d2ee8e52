from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction

from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.models import Kind
from labelpond_web.datasets.staging import Staging
from labelpond_web.jobs.work import Phase
from labelpond_web.projects.models import Project

NAMES = {Kind.SCANS: "Brain phantoms", Kind.PHOTOS: "Drawn scenes"}


@transaction.atomic
def load_demo(project: Project, user: User) -> None:
    for kind, name in NAMES.items():
        dataset = project.datasets.create(name=name, kind=kind, is_synthetic=True)
        key = uuid4()
        Staging(key).create("synthetic data")
        imports.start(project, user, key, Choices(preview=False), dataset, Phase("demo.draw", [{}]))
