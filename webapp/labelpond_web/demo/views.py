from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from labelpond_web.demo import services
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Project, Role


@require_POST
def load_demo(request: Request, project_id: int) -> HttpResponse:
    project = reach(request.user, Project, Role.EDITOR, pk=project_id)
    services.load_demo(project, request.user)
    return redirect(project)
