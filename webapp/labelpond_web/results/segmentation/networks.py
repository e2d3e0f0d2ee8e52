"""Running a user's own ONNX network on a dataset."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.segmentation.methods.network.description import NetworkDescription
from labelpond.segmentation.methods.network.method import OnnxNetwork
from labelpond.segmentation.methods.network.model import NetworkModel
from labelpond.segmentation.presets import PRESETS
from labelpond_web.datasets.models import Dataset
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase, Publish, Work, hand_over, step
from labelpond_web.projects.activity import log
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import create_run, run_of

GRAPH = "network.onnx"


@transaction.atomic
def run_network(
    dataset: Dataset, user: User, graph: Path, name: str, description: NetworkDescription
) -> Run:
    """Move the graph, which must be on the same disk as the store, and queue its run."""
    reading = Phase("segmentation.network", [{"description": description.model_dump(mode="json")}])
    job = lifecycle.start(dataset.project, Queue.RUNS, reading)
    hand_over(job.pk, graph, GRAPH)
    run = create_run(
        dataset,
        user,
        job,
        name,
        origin=Origin.UPLOADED,
        preset=OnnxNetwork.kind,
        parameters=PRESETS.dump(OnnxNetwork()),
        mask_schema=description.label_schema.model_dump(mode="json"),
    )
    log(dataset.project_id, user, f"uploaded the network “{run}” to “{dataset}”")
    return run


@step("segmentation.network", "Reading the network", own_share=0.02)
def read(work: Work, description: dict[str, Any]) -> Publish | None:
    work.then(Phase("segmentation.plan", [{}]))
    if (run := run_of(work)).model:  # the job is starting over, after a restore
        return None
    model = NetworkModel.read(work.handed_over(GRAPH), NetworkDescription(**description))
    model.save(work.scratch / "model")
    key = work.store(work.scratch / "model", ".safetensors")
    return lambda: Run.objects.filter(pk=run.pk).update(model=key)
