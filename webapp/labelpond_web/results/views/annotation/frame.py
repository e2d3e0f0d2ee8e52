"""What every tab of a finished run shows around its own content."""

from typing import Any

from django.template.response import TemplateResponse

from labelpond_web.projects.access import Request
from labelpond_web.results.annotation.downloads import offered_downloads
from labelpond_web.results.annotation.tagging import Tagging, can_tag_any_photo


def run_tab(request: Request, tagging: Tagging, template: str, **context: Any) -> TemplateResponse:
    """Render a run's tab, whose `template` extends "results/annotation/base.html"."""
    frame = {
        "run": tagging.run,
        "result": tagging.result,
        "downloads": offered_downloads(tagging),
        "has_suspects": tagging.has_suspects,
        "can_try": can_tag_any_photo(tagging),
    }
    return TemplateResponse(request, template, frame | context)
