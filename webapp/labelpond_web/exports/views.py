"""The export page, and its download."""

from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse

from labelpond.annotation.exporting import EXPORT_FORMATS
from labelpond_web.datasets.choices import validated
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.datasets.photos import SPLITS
from labelpond_web.exports.services import ExportOptions, export, matching_photos
from labelpond_web.jobs.models import State
from labelpond_web.projects.access import Request, reach

MOST_LISTED = 100  # versions and runs


def page(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset.objects.imported(), pk=dataset_id)
    options = _options(request)
    versions = dataset.versions.filter(number__lte=options.version or 2**31 - 1)
    context: dict[str, Any] = {
        "dataset": dataset,
        "options": options,
        "versions": versions[:MOST_LISTED],
    }
    if dataset.kind == Kind.PHOTOS:
        context |= {
            # Unpacked over a catalogue, new sidecars would destroy the photographer's own.
            "formats": {
                name: each.title
                for name, each in EXPORT_FORMATS.items()
                if not (name == "xmp" and dataset.has_sidecars)
            },
            "splits": SPLITS,
            "selected": len(matching_photos(dataset, options)) if options.view else None,
            "runs": dataset.runs.filter(job__state=State.DONE).only("name", "dataset")[
                :MOST_LISTED
            ],
        }
    return TemplateResponse(request, "exports/export.html", context)


def download(request: Request, dataset_id: int) -> HttpResponseBase:
    return export(reach(request.user, Dataset.objects.imported(), pk=dataset_id), _options(request))


def _options(request: Request) -> ExportOptions:
    given = {name: value for name, value in request.GET.items() if value}
    options: ExportOptions = validated(ExportOptions, given)
    return options
