from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import replace_url

from labelpond.errors import InputError
from labelpond_web.datasets.models import Case, Dataset
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.runs import reproduce, services
from labelpond_web.runs.forms import ApplyForm, LaunchForm, NotesForm
from labelpond_web.runs.models import Origin, Run


def launch(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    state = (request.POST or request.GET).dict()
    # The settings of a choice that was just replaced do not carry over to its successor.
    if changed := request.htmx.trigger_name:
        state = {key: text for key, text in state.items() if not key.startswith(f"{changed}.")}
    if "preset" not in state and _suits_glioma(dataset):
        state["preset"] = "glioma"
    form = LaunchForm(dataset, state, submitted=request.method == "POST")
    if form.is_valid():
        options = {key: form.cleaned_data[key] for key in ("name", "seed")}
        try:
            run = services.launch(dataset, request.user, form.preset, form.changes, **options)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect(run)
    response = TemplateResponse(request, "runs/launch.html", {"dataset": dataset, "form": form})
    # Going back restores the chosen preset, so the URL must bring that preset's fields.
    return replace_url(response, reverse("launch", args=[dataset.pk], query=form.query()))


def _suits_glioma(dataset: Dataset) -> bool:
    """Tell whether every case has the T1ce and the FLAIR or T2 without which it would fail."""
    cases = (
        Case.objects.filter(references__version=dataset.current)
        if dataset.current
        else Case.objects.none()
    )
    suited = cases.filter(scans__contrast="t1ce").filter(scans__contrast__in=("flair", "t2"))
    return 0 < suited.distinct().count() == cases.count()


@require_POST
def launch_paper_runs(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    services.launch_paper_runs(dataset, request.user, yes_no="yes_no" in request.POST)
    return redirect(dataset)


def apply_model(request: Request, run_id: int) -> HttpResponse:
    run = reach(request.user, Run, Role.EDITOR, pk=run_id)
    form = ApplyForm(run, request.POST or None)
    if form.is_valid():
        return redirect(services.apply_model(run, form.cleaned_data["dataset"], request.user))
    return TemplateResponse(request, "runs/apply.html", {"run": run, "form": form})


def reproduce_run(request: Request, run_id: int) -> HttpResponse:
    run = reach(request.user, Run.objects.filter(origin=Origin.LAUNCHED), pk=run_id)
    context = {
        "run": run,
        "clone": reproduce.clone_url(run),
        "command": reproduce.command_line(run),
    }
    return TemplateResponse(request, "runs/reproduce.html", context)


def edit_run(request: Request, run_id: int) -> HttpResponse:
    run = reach(request.user, Run, Role.EDITOR, pk=run_id)
    form = NotesForm(request.POST or None, initial={"name": run.name, "note": run.note})
    if form.is_valid():
        services.relabel(run, request.user, **form.cleaned_data)
        return redirect(run)
    return TemplateResponse(request, "runs/edit.html", {"run": run, "form": form})


@require_POST
def star_run(request: Request, run_id: int) -> HttpResponse:
    run = reach(request.user, Run, Role.EDITOR, pk=run_id)
    services.relabel(run, request.user, is_starred=request.POST.get("starred") == "1")
    return TemplateResponse(request, "runs/star.html", {"run": run, "can_edit": True})
