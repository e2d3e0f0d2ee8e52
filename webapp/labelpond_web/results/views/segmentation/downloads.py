"""A segmentation run's files."""

from tempfile import TemporaryFile
from zipfile import ZipFile

from django.http import FileResponse

from labelpond_web.datasets.models import Kind
from labelpond_web.jobs import store
from labelpond_web.jobs.models import State
from labelpond_web.projects.access import Request, reach
from labelpond_web.runs.models import Run

RUNS = Run.objects.filter(dataset__kind=Kind.SCANS)


def finished_run(request: Request, run_id: int) -> Run:
    finished = RUNS.filter(job__state=State.DONE).select_related("job", "dataset__project")
    return reach(request.user, finished, pk=run_id)


def masks(request: Request, run_id: int) -> FileResponse:
    """Pack the masks and the latest mends, which are compressed already."""
    run = reach(request.user, RUNS.all(), pk=run_id)
    packed = TemporaryFile()  # noqa: SIM115  (the response closes it)
    with ZipFile(packed, "w", strict_timestamps=False) as archive:
        for name, key in run.cases.exclude(mask="").values_list("reference__case__name", "mask"):
            archive.write(store.path_of(key), f"masks/{name}.nii.gz")
        mends = run.cases.exclude(edits=None).order_by("edits__id")
        for name, key in dict(mends.values_list("reference__case__name", "edits__mask")).items():
            archive.write(store.path_of(key), f"mended/{name}.nii.gz")
    packed.seek(0)
    return FileResponse(packed, as_attachment=True, filename=f"run-{run.pk}-masks.zip")


def model(request: Request, run_id: int) -> FileResponse:
    run = reach(request.user, RUNS.exclude(model=""), pk=run_id)
    return store.serve(run.model, "application/octet-stream", f"run-{run.pk}-model.safetensors")
