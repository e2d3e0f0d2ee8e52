"""A segmentation run's page."""

from dataclasses import asdict

from django.http import HttpResponse
from django.template.response import TemplateResponse

from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.summary import summarise
from labelpond_web.jobs.models import State
from labelpond_web.projects.access import Request
from labelpond_web.results.segmentation import charts
from labelpond_web.runs.models import Run
from labelpond_web.ui.tables import Column, Row, Table, metric_columns


def overview(request: Request, run: Run) -> HttpResponse:
    results = list(run.cases.select_related("reference__case"))
    rows = [Row({"case": str(each), **each.headline}, each.get_absolute_url()) for each in results]
    summaries = summarise(each.outcome for each in results)
    metrics = {key: METRICS[key] for key in next(iter(summaries.values()), {})}
    main = next(iter(metrics), "dice")
    columns = [Column("case", "Case"), *metric_columns(metrics)]
    context = {
        "run": run,
        "failures": [each for each in results if each.outcome.error],
        "can_retry": run.can_edit and run.job.tasks.filter(state=State.FAILED).exists(),
        "figures": [(metric, run.metrics.get(key)) for key, metric in metrics.items()][:6],
        "summaries": {
            region: [{"metric": METRICS[key], **asdict(each)} for key, each in summary.items()]
            for region, summary in summaries.items()
        },
        "main_metric": METRICS[main],
        "ranking": charts.ranked_cases(rows, main, METRICS[main].title),
        "volumes": charts.volumes(rows),
        "table": Table(request, "cases", columns, rows, sort=main),
    }
    return TemplateResponse(request, "results/segmentation/run.html", context)
