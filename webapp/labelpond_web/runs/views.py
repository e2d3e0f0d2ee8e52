from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset, ImportProblem
from labelpond_web.datasets.services import delete
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.runs import services
from labelpond_web.runs.engines import ENGINES
from labelpond_web.runs.forms import LaunchForm
from labelpond_web.runs.models import Run


def leaderboard(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    metrics = ENGINES[dataset.kind].leading_metrics(4)
    runs = list(dataset.runs.select_related("job"))
    context = {
        "dataset": dataset,
        "metrics": metrics.values(),
        "rows": [
            (run, [(metric, run.metrics.get(key)) for key, metric in metrics.items()])
            for run in runs
        ],
        "is_busy": any(run.job.is_active for run in runs),
        "problems": ImportProblem.objects.filter(imported__dataset=dataset).count(),
    }
    return TemplateResponse(request, "runs/leaderboard.html", context)


def launch(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    state = (request.POST or request.GET).dict()
    # The settings of a choice that was just replaced do not carry over to its successor.
    if changed := request.htmx.trigger_name:
        state = {key: text for key, text in state.items() if not key.startswith(f"{changed}.")}
    form = LaunchForm(ENGINES[dataset.kind].presets, state, submitted=request.method == "POST")
    if form.is_valid():
        options = {key: form.cleaned_data[key] for key in ("name", "seed")}
        try:
            run = services.launch(dataset, request.user, form.preset, form.changes, **options)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect(run)
    return TemplateResponse(request, "runs/launch.html", {"dataset": dataset, "form": form})


@require_POST
def delete_run(request: Request, run_id: int) -> HttpResponse:
    run = reach(request.user, Run, Role.EDITOR, pk=run_id)
    delete(run)
    return redirect(run.dataset)
