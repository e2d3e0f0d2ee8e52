"""What each import of a dataset skipped, could not match, changed or found twice."""

from collections.abc import Iterable, Iterator

from django.http import HttpResponse
from django.template.response import TemplateResponse

from labelpond_web.datasets.models import Case, Dataset, Finding, Import, ImportProblem, Stage
from labelpond_web.projects.access import Request, reach
from labelpond_web.ui.tables import Column, LazyRows, Row, Table

TITLES = ("File or case", "Finding", "Reason", "Import")
FINDINGS = dict(Finding.choices)


def page(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    imports = dataset.imports.filter(stage=Stage.DONE).select_related("job", "created_by").reverse()
    columns = [Column(title, title) for title in TITLES]
    table = Table(request, "findings", columns, _findings(imports))
    context = {"dataset": dataset, "imports": imports, "table": table}
    return TemplateResponse(request, "datasets/report.html", context)


def _findings(imports: Iterable[Import]) -> LazyRows:
    """Return the imports' problems, the latest import's first, and then their cases' notes."""
    sources = {imported.pk: imported.source for imported in imports}
    problems = ImportProblem.objects.filter(imported__in=sources)
    ordered = problems.order_by("-imported_id", "-finding", "pk")
    listed = ordered.values_list("path", "finding", "reason", "imported")
    cases = Case.objects.filter(imported__in=sources).order_by("pk")
    notes = [
        (name, Finding.CHANGED, note, import_id)
        for name, own, import_id in cases.values_list("name", "notes", "imported")
        for note in own
    ]
    count = problems.count()

    def fetch(part: slice) -> Iterator[Row]:
        noted = notes[max(0, part.start - count) : max(0, part.stop - count)]
        for path, finding, reason, import_id in (*listed[part], *noted):
            values = (path, FINDINGS[finding], reason, sources[import_id])
            yield Row(dict(zip(TITLES, values, strict=True)))

    return LazyRows(count + len(notes), fetch)
