from django.contrib.auth.models import User
from django.db import transaction

from labelpond_web.datasets.models import Kind
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase
from labelpond_web.projects.models import Project

NAMES = {Kind.SCANS: "Brain phantoms", Kind.PHOTOS: "Drawn scenes"}


@transaction.atomic
def load_demo(project: Project, user: User) -> None:
    for kind, name in NAMES.items():
        dataset = project.datasets.create(name=name, kind=kind, is_synthetic=True)
        job = lifecycle.start(project, Queue.QUICK, Phase("demo.draw", [{}]))
        dataset.imports.create(job=job, source="synthetic data", created_by=user)
