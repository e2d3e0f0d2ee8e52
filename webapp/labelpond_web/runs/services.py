"""Changes to runs."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.annotation import presets
from labelpond.errors import InputError
from labelpond.segmentation.methods.base import Method
from labelpond.settings import changed_settings, list_settings, override
from labelpond_web.datasets.changes import current_version, lock
from labelpond_web.datasets.models import Dataset, Import
from labelpond_web.datasets.services import unused_name
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Job, Queue
from labelpond_web.jobs.work import Phase, Work
from labelpond_web.projects.activity import log
from labelpond_web.runs.engines import ENGINES
from labelpond_web.runs.hub_models import check_allowed
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.obstacles import Obstacles

RECORDED_LIBRARIES = (
    "labelpond",
    "numpy",
    "scipy",
    "numba",
    "pillow",
    "nibabel",
    "onnxruntime",
    "lightgbm",
)
INHERITED = ("preset", "parameters", "settings", "changes", "seed", "mask_schema")
NO_METHOD = {"parameters": {}, "settings": [], "changes": [], "seed": 0}


@transaction.atomic
def create_run(
    dataset: Dataset,
    user: User | None,
    job: Job,
    name: str,
    *,
    is_name_given: bool = False,
    source: Run | None = None,
    **fields: Any,
) -> Run:
    """Record a run of `job` on the dataset's current version. Every run is made here.

    A derived run inherits the method of its `source`. A name that is taken gets a number, unless
    the user gave it.
    """
    lock(dataset)  # runs that are launched together take turns, and so get different names
    method = {key: getattr(source, key) for key in INHERITED} if source else NO_METHOD
    return dataset.runs.create(
        job=job,
        version=current_version(dataset),
        name=name if is_name_given else _unused_name(dataset, name),
        source=source,
        created_by=user,
        **(method | fields),
    )


@transaction.atomic
def launch(
    dataset: Dataset,
    user: User | None,
    preset: str,
    changes: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    name: str = "",
    then: Sequence[Phase] = (),
) -> Run:
    """Queue a run on the dataset's current version. Bad settings raise InputError.

    `then` are further phases of its job, for when its results are saved.
    """
    engine = ENGINES[dataset.kind]
    method = override(engine.presets[preset], changes or {})
    check_allowed(method)
    changed = changed_settings(engine.presets[preset], method)
    current_version(dataset)  # refuses a dataset that has not been imported
    if obstacle := Obstacles(dataset).to(method):
        raise InputError(obstacle)
    usual_name = " ".join([preset, *(f"{key}={text or 'auto'}" for key, text in changed.items())])
    run = create_run(
        dataset,
        user,
        lifecycle.start(dataset.project, Queue.RUNS, Phase(engine.first_step, [{}]), *then),
        name or usual_name,
        is_name_given=bool(name),
        preset=preset,
        parameters=engine.presets.dump(method),
        settings=[(setting.key, setting.text) for setting in list_settings(method)],
        changes=list(changed.items()),
        seed=seed,
        mask_schema=_mask_schema(method, dataset),
    )
    log(dataset.project_id, user, f"launched the run “{run}” on “{dataset}”")
    return run


@transaction.atomic
def launch_paper_runs(dataset: Dataset, user: User, *, yes_no: bool) -> list[Run]:
    """The annotation paper's five submitted runs."""
    return [launch(dataset, user, name, {"yes_no": yes_no}) for name in presets.PAPER_RUNS]


@transaction.atomic
def apply_model(
    source: Run, dataset: Dataset, user: User | None, only: Import | None = None
) -> Run:
    """Queue a run of the model that `source` fitted, on a dataset or what one import added."""
    if not source.model:
        raise InputError(f"{source} fitted no model.")
    if (dataset.project_id, dataset.kind) != (source.dataset.project_id, source.dataset.kind):
        raise InputError(f"Choose a dataset of {source.dataset.kind} in the same project.")
    log(dataset.project_id, user, f"applied the model of “{source}” to “{dataset}”")
    planning = Phase(source.engine.first_step, [{"only_import": only and only.pk}])
    job = lifecycle.start(dataset.project, Queue.RUNS, planning)
    name = f"{source} on new files" if only else f"{source} from {source.dataset}"
    return create_run(dataset, user, job, name, origin=Origin.APPLIED, source=source)


@transaction.atomic
def relabel(run: Run, user: User, **values: object) -> None:
    """Change its `name`, `note` or `is_starred`."""
    if values.get("name", run.name) != run.name:
        log(run.dataset.project_id, user, f"renamed the run “{run}” to “{values['name']}”")
    Run.objects.filter(pk=run.pk).update(**values)
    run.refresh_from_db(fields=list(values))


def _mask_schema(method: object, dataset: Dataset) -> dict[str, Any]:
    if not isinstance(method, Method):
        return {}
    if method.learns:
        return current_version(dataset).label_schema
    return method.label_schema.model_dump(mode="json")


def _unused_name(dataset: Dataset, name: str) -> str:
    taken = set(Run.with_binned.filter(dataset=dataset).values_list("name", flat=True))
    return unused_name(name[:110], taken)


def run_of(work: Work) -> Run:
    return Run.objects.select_related("dataset", "version").get(job=work.task.job_id)


def record_metrics(
    run: Run,
    metrics: Mapping[str, float | None],
    validation: Mapping[str, float | None] | None = None,
    model: str = "",
    networks: Mapping[str, str] | None = None,
) -> None:
    libraries = {name: version(name) for name in RECORDED_LIBRARIES} | dict(networks or {})
    libraries["python"] = platform.python_version()
    Run.objects.filter(pk=run.pk).update(
        metrics=metrics, validation=validation or {}, model=model, libraries=libraries
    )
