"""What each import of a dataset skipped, could not match, changed or found twice."""

from collections.abc import Iterator

from django.http import HttpResponse
from django.template.response import TemplateResponse

from labelpond_web.datasets.models import Dataset, Finding, ImportProblem, Stage
from labelpond_web.projects.access import Request, reach
from labelpond_web.ui.tables import Column, Row, Table

TITLES = ("File or case", "Finding", "Reason", "Import")
MOST_SHOWN = 5000


def findings(dataset: Dataset, most: int | None = None) -> Iterator[tuple[str, str, str, str]]:
    done = {"imported__dataset": dataset, "imported__stage": Stage.DONE}
    titles = dict(Finding.choices)
    problems = ImportProblem.objects.filter(**done).order_by("-imported", "-finding", "pk")
    listed = problems.values_list("path", "finding", "reason", "imported__source")
    for path, finding, reason, source in listed[:most].iterator():
        yield path, titles[finding], reason, source
    cases = dataset.cases.filter(**done).order_by("pk")
    for name, notes, source in cases.values_list("name", "notes", "imported__source"):
        yield from ((name, titles[Finding.CHANGED], note, source) for note in notes)


def page(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    most = None if "export" in request.GET else MOST_SHOWN
    shown = list(findings(dataset, most))[:most]
    rows = [Row(dict(zip(TITLES, found, strict=True))) for found in shown]
    imports = dataset.imports.filter(stage=Stage.DONE).select_related("job", "created_by")
    context = {
        "dataset": dataset,
        "imports": imports.reverse(),
        "table": Table(request, "findings", [Column(title, title) for title in TITLES], rows),
        "cut_at": len(rows) == MOST_SHOWN and MOST_SHOWN,
    }
    return TemplateResponse(request, "datasets/report.html", context)
