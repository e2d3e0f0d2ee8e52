"""Predictions made elsewhere, as runs. Each upload must be on the same disk as the store."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.errors import InputError
from labelpond.segmentation.known_schemas import OUTLINE, schema_of_values
from labelpond.segmentation.label_names import with_values
from labelpond.segmentation.reading.values import LARGEST_LABEL
from labelpond.segmentation.schema import LabelSchema
from labelpond_web.comparisons.models import MaskImport
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.datasets.services import delete
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Job, Queue
from labelpond_web.jobs.work import Phase, hand_over
from labelpond_web.projects.activity import log
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import create_run

UPLOAD = "upload"


@transaction.atomic
def import_scores(
    dataset: Dataset,
    user: User | None,
    file: Path,
    name: str,
    *,
    columns: Sequence[str] = (),
    threshold: float = 0.5,
) -> Run:
    """Move the file, and queue its scoring. The options are those of `read_scores`."""
    if not math.isfinite(threshold):
        raise InputError("The threshold must be a finite number.")
    options = {"columns": list(columns), "threshold": threshold}
    job = _start(dataset, Kind.PHOTOS, file, Phase("outside.scores", [options]))
    return _imported_run(dataset, user, name, job)


@transaction.atomic
def import_masks(dataset: Dataset, archive: Path, name: str) -> MaskImport:
    """Move the archive, and queue the reading of its masks. `confirm_masks` comes next."""
    job = _start(dataset, Kind.SCANS, archive, Phase("outside.find-masks", [{}]))
    return dataset.mask_imports.create(job=job, name=name[:120])


@transaction.atomic
def confirm_masks(
    imported: MaskImport, user: User | None, mapping: Mapping[int, int], *, is_outline: bool = False
) -> Run:
    """`mapping` gives each label in the files its value in the dataset, or 0 for background.

    With `is_outline`, every label that is kept becomes part of one whole tumour instead.
    """
    imported = MaskImport.objects.select_for_update().get(pk=imported.pk)
    if imported.run or not imported.job.is_done:
        raise InputError("These masks are not waiting to be scored.")
    labels = sorted({label for label, _, _ in imported.overlaps()})
    if sorted(mapping) != labels or not all(0 <= new <= LARGEST_LABEL for new in mapping.values()):
        raise InputError(f"Give each of the labels {labels} a value from 0 to {LARGEST_LABEL:,}.")
    dataset, phase = imported.dataset, Phase("outside.plan-masks", [{}])
    job = lifecycle.start(dataset.project, Queue.RUNS, phase)
    if is_outline:
        mapping = {old: min(new, 1) for old, new in mapping.items()}
    schema = OUTLINE if is_outline else _schema_of(set(mapping.values()) - {0}, dataset)
    imported.run = run = _imported_run(dataset, user, imported.name, job, schema)
    imported.mapping = sorted(mapping.items())
    imported.save()
    return run


def discard_masks(imported: MaskImport) -> None:
    if imported.run_id:
        raise InputError("These masks have become a run. Delete that instead.")
    delete(imported)


def _schema_of(values: set[int], dataset: Dataset) -> LabelSchema:
    """Return the schema of outside masks once they have these of the dataset's values."""
    schema = dataset.versions.latest("number").schema
    return with_values(schema, values) if schema.labels else schema_of_values(values)


def _start(dataset: Dataset, kind: Kind, file: Path, phase: Phase) -> Job:
    if dataset.kind != kind or dataset.current is None:
        raise InputError(f"This needs a dataset of {kind} that has been imported.")
    job = lifecycle.start(dataset.project, Queue.QUICK, phase)
    hand_over(job.pk, file, UPLOAD)
    return job


def _imported_run(
    dataset: Dataset, user: User | None, name: str, job: Job, schema: LabelSchema | None = None
) -> Run:
    mask_schema = schema.model_dump(mode="json") if schema else {}
    run = create_run(dataset, user, job, name, origin=Origin.IMPORTED, mask_schema=mask_schema)
    log(dataset.project_id, user, f"imported the run “{run}” into “{dataset}”")
    return run
