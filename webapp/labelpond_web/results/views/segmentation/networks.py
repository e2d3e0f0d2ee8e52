"""The page on which a network is uploaded."""

from pathlib import Path

from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.results.forms import NetworkForm
from labelpond_web.results.segmentation.networks import run_network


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
