from django.contrib import messages
from django.forms.models import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.server_files import allowed_folders
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.watching import services
from labelpond_web.watching.forms import WatchForm
from labelpond_web.watching.models import Watch


def watch_folder(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset.objects.imported(), Role.EDITOR, pk=dataset_id)
    if "stop" in request.POST:
        services.stop(dataset, request.user)
        return redirect("watch-folder", dataset.pk)
    watch = Watch.objects.filter(dataset=dataset).first()
    indexed = dataset.imports.exclude(folder="").values_list("folder", flat=True).last()
    initial = model_to_dict(watch) if watch else {"folder": indexed, "reviewers": [request.user]}
    form = WatchForm(dataset, request.POST or None, initial)
    if form.is_valid():
        services.start(dataset, request.user, **form.cleaned_data)
        messages.success(request, "The folder is being watched.")
        return redirect("watch-folder", dataset.pk)
    context = {
        "dataset": dataset,
        "watch": watch,
        "form": form,
        "folders": allowed_folders().folders,
    }
    return TemplateResponse(request, "watching/watch.html", context)
