from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from labelpond_web.comparisons.services import rescoring
from labelpond_web.comparisons.views.compare import chosen_runs, compare_url
from labelpond_web.datasets.models import Dataset
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.runs.models import Run


@require_POST
def rescore(request: Request, run_id: int) -> HttpResponse:
    run = reach(request.user, Run, Role.EDITOR, pk=run_id)
    return redirect(rescoring.rescore(run, request.user))


@require_POST
def rescore_together(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    runs = rescoring.rescore_together(chosen_runs(dataset, request.POST), request.user)
    return redirect(compare_url(runs))
