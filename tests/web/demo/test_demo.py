from django.urls import reverse

from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.runner import run_next


def test_the_demo_imports_both_kinds_and_queues_their_runs(signed_in, project):
    assert (
        "Drawn scenes" in signed_in.post(reverse("load-demo", args=[project.pk]), follow=True).text
    )
    while run_next(Queue.QUICK, "test"):
        pass
    queued = {dataset.name: dataset.runs.count() for dataset in project.datasets.imported()}
    assert queued == {"Drawn scenes": 2, "Brain phantoms": 2, "Unlabelled scenes": 0}
    unlabelled = project.datasets.get(name="Unlabelled scenes")
    assert "Teach a concept" in signed_in.get(unlabelled.get_absolute_url()).text
