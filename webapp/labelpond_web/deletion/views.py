"""The bin's page, and the deletions. For each, GET asks and POST acts."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from labelpond.segmentation.patients import patient_name
from labelpond_web.comparisons.models import Sweep
from labelpond_web.datasets.choices import validated
from labelpond_web.datasets.models import Case, Dataset
from labelpond_web.datasets.patients import cases_of_patient, cases_of_visit
from labelpond_web.deletion import bins, consequences, services
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Project, Role
from labelpond_web.runs.models import Run


def bin_page(request: Request, project_id: int) -> HttpResponse:
    project = reach(request.user, Project, Role.EDITOR, pk=project_id)
    context = {"project": project, "entries": bins.entries(project), "days": bins.KEPT_FOR.days}
    return TemplateResponse(request, "deletion/bin.html", context)


@require_POST
def restore(request: Request, project_id: int) -> HttpResponse:
    project = reach(request.user, Project, Role.EDITOR, pk=project_id)
    kind, pk = request.POST.get("kind", ""), validated(int, request.POST.get("id"))
    if kind not in bins.KINDS:
        raise Http404
    thing = bins.restore(project, kind, pk, request.user)
    messages.success(request, f"Restored “{thing}”.")
    return redirect(thing)


def empty_bin(request: Request, project_id: int) -> HttpResponse:
    project = reach(request.user, Project, Role.EDITOR, pk=project_id)
    if request.method == "POST":
        bins.empty(project, request.user)
        return redirect("bin", project.pk)
    going = [f"The {entry.kind} “{entry.thing}”" for entry in bins.entries(project)]
    back = reverse("bin", args=[project.pk])
    return _ask(request, project, "Empty the bin", consequences.Consequences(going), back)


def delete_dataset(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    return _move_to_bin(request, dataset, dataset.project.get_absolute_url())


def delete_sweep(request: Request, sweep_id: int) -> HttpResponse:
    sweep = reach(request.user, Sweep, Role.EDITOR, pk=sweep_id)
    return _move_to_bin(request, sweep, reverse("sweeps", args=[sweep.dataset_id]))


def delete_run(request: Request, run_id: int) -> HttpResponse:
    run = reach(request.user, Run, Role.EDITOR, pk=run_id)
    return _move_to_bin(request, run, run.dataset.get_absolute_url())


def delete_project(request: Request, project_id: int) -> HttpResponse:
    project = reach(request.user, Project, Role.OWNER, pk=project_id)
    if request.method == "POST":
        services.delete_project(project)
        return redirect("home")
    found = consequences.of_deleting_project(project)
    back = reverse("project-settings", args=[project.pk])
    return _ask(request, project, f"Delete the project “{project}”", found, back)


def delete_patient(request: Request, dataset_id: int) -> HttpResponse:
    case, back = _chosen_case(request, dataset_id), reverse("browse", args=[dataset_id])
    if request.method == "POST":
        services.delete_patient(case, request.user)
        messages.success(request, "The patient has been deleted.")  # a name would outlive them
        return redirect(back)
    found = consequences.of_deleting_cases(cases_of_patient(case))
    action = f"Delete the patient “{patient_name(case.name)}”"
    return _ask(request, case.dataset, action, found, back)


def delete_visit(request: Request, dataset_id: int) -> HttpResponse:
    case, back = _chosen_case(request, dataset_id), reverse("browse", args=[dataset_id])
    if request.method == "POST":
        services.delete_visit(case, request.user)
        messages.success(request, "The visit has been deleted.")
        return redirect(back)
    found = consequences.of_deleting_cases(cases_of_visit(case))
    return _ask(request, case.dataset, f"Delete the visit “{case}”", found, back)


def _chosen_case(request: Request, dataset_id: int) -> Case:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    case_id = validated(int, request.POST.get("case") or request.GET.get("case"))
    return get_object_or_404(Case, dataset=dataset, pk=case_id)


def _move_to_bin(request: Request, thing: bins.Deletable, afterwards: str) -> HttpResponse:
    if request.method == "POST":
        bins.put_in(thing, request.user)
        messages.success(request, f"“{thing}” is in the project’s bin.")
        return redirect(afterwards)
    action, found = f"Delete the {bins.kind_of(thing)} “{thing}”", consequences.of_deleting(thing)
    return _ask(request, thing, action, found, thing.get_absolute_url(), bins.KEPT_FOR.days)


def _ask(
    request: Request,
    subject: object,
    action: str,
    found: consequences.Consequences,
    back: str,
    days_in_bin: int = 0,
) -> HttpResponse:
    context = {
        "subject": subject,
        "action": action,
        "consequences": found,
        "back": back,
        "days_in_bin": days_in_bin,
    }
    return TemplateResponse(request, "deletion/confirm.html", context)
