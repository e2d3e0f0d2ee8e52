"""Launching runs, and following any job."""

from typing import Any

from ninja import Router, Schema
from ninja.pagination import paginate
from pydantic import Field

from labelpond.settings import Setting, list_settings
from labelpond_web.api.schemas import JobOut, JobStatusOut, Metrics, Name, Seed
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.deletion import bins
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Job
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.runs import services
from labelpond_web.runs.engines import ENGINES
from labelpond_web.runs.models import Origin, Run

router = Router()


class PresetOut(Schema):
    name: str
    summary: str
    settings: list[Setting]


class RunIn(Schema):
    preset: str = Field("", description="By default, the first of `/presets/{kind}`.")
    settings: dict[str, str | bool | int | float | None] = Field({}, description="As for `--set`.")
    seed: Seed = 0
    name: Name = ""


class RunOut(Schema):
    id: int
    dataset_id: int
    version: int = Field(validation_alias="version.number")
    name: str
    note: str
    origin: Origin
    preset: str
    parameters: dict[str, Any]
    seed: int
    job: JobOut
    metrics: Metrics
    validation: Metrics


class ApplyIn(Schema):
    dataset_id: int


@router.get("/presets/{kind}", response=list[PresetOut])
def list_presets(request: Request, kind: Kind) -> Any:
    presets = ENGINES[kind].presets
    return [
        {"name": name, "summary": summary, "settings": list(list_settings(presets[name]))}
        for name, summary in presets.summaries.items()
    ]


@router.post("/datasets/{int:dataset_id}/runs", response=RunOut)
def launch_run(request: Request, dataset_id: int, body: RunIn) -> Run:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    preset = body.preset or ENGINES[dataset.kind].presets.default
    return services.launch(
        dataset, request.user, preset, body.settings, seed=body.seed, name=body.name
    )


@router.get("/datasets/{int:dataset_id}/runs", response=list[RunOut])
@paginate
def list_runs(request: Request, dataset_id: int) -> Any:
    return reach(request.user, Dataset, pk=dataset_id).runs.select_related("job", "version")


@router.get("/runs/{int:run_id}", response=RunOut)
def get_run(request: Request, run_id: int) -> Run:
    return reach(request.user, Run, pk=run_id)


@router.delete("/runs/{int:run_id}", response={204: None})
def delete_run(request: Request, run_id: int) -> None:
    """Move it to the project's bin."""
    bins.put_in(reach(request.user, Run, Role.EDITOR, pk=run_id), request.user)


@router.post("/runs/{int:run_id}/apply", response=RunOut)
def apply_model(request: Request, run_id: int, body: ApplyIn) -> Run:
    """Start a run of this run's model on another dataset of the project."""
    source = reach(request.user, Run, Role.EDITOR, pk=run_id)
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=body.dataset_id)
    return services.apply_model(source, dataset, request.user)


@router.get("/jobs/{int:job_id}", response=JobStatusOut)
def get_job(request: Request, job_id: int) -> JobStatusOut:
    return JobStatusOut.of(reach(request.user, Job, pk=job_id))


@router.post("/jobs/{int:job_id}/cancel", response={204: None})
def cancel_job(request: Request, job_id: int) -> None:
    lifecycle.cancel(reach(request.user, Job, Role.EDITOR, pk=job_id).pk)


@router.post("/jobs/{int:job_id}/retry", response={204: None})
def retry_job(request: Request, job_id: int) -> None:
    lifecycle.retry(reach(request.user, Job, Role.EDITOR, pk=job_id).pk)
