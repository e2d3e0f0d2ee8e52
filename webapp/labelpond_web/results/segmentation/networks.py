"""Running a user's own ONNX network on a dataset."""

from pathlib import Path
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond.errors import InputError
from labelpond.segmentation.methods.network.description import NetworkDescription
from labelpond.segmentation.methods.network.method import OnnxNetwork
from labelpond.segmentation.methods.network.model import NetworkModel
from labelpond.segmentation.presets import PRESETS
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase, Publish, Work, hand_over, step
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.activity import log
from labelpond_web.projects.models import Role
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import create_run, run_of

GRAPH = "network.onnx"
LARGEST_DESCRIPTION_BYTES = 100_000
LARGEST_GRAPH_BYTES = 2**31 - 1  # ONNX's own limit for one file


class NetworkForm(forms.Form):
    network = forms.FileField(help_text="One ONNX file, with its weights inside.")
    description = forms.FileField(
        help_text="The JSON file that gives its contrasts, spacing, normalisation and labels."
    )

    def clean_network(self) -> TemporaryUploadedFile:
        if (file := self.cleaned_data["network"]).size > LARGEST_GRAPH_BYTES:
            raise forms.ValidationError("An ONNX file holds at most 2 GB.")
        return file

    def clean_description(self) -> NetworkDescription:
        file = self.cleaned_data["description"]
        try:
            return NetworkDescription.parse(file.read(LARGEST_DESCRIPTION_BYTES), file.name)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


def upload(request: Request, dataset_id: int) -> HttpResponse:
    scans = Dataset.objects.imported().filter(kind=Kind.SCANS)
    dataset = reach(request.user, scans, Role.EDITOR, pk=dataset_id)
    form = NetworkForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file, description = form.cleaned_data["network"], form.cleaned_data["description"]
        graph = Path(file.temporary_file_path())
        return redirect(run_network(dataset, request.user, graph, file.name, description))
    context = {"dataset": dataset, "form": form}
    return TemplateResponse(request, "results/segmentation/network.html", context)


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
