"""Mending masks, and making them a dataset's references."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.segmentation.grids import resample
from labelpond.segmentation.reading import read_volume, write_volume
from labelpond.segmentation.relation import nearest_labels
from labelpond.segmentation.volume import Volume
from labelpond_web.datasets.models import Reference
from labelpond_web.jobs import lifecycle, store
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase
from labelpond_web.projects.activity import log
from labelpond_web.results.models import CaseResult
from labelpond_web.viewer.models import BoxSegmentation, MaskEdit


def save_edit(
    reference: Reference, result: CaseResult | None, mask: Volume, user: User
) -> MaskEdit:
    divided = mask
    if result and (known := reference.files().mask):
        labels = resample(read_volume(known), mask, labels=True).data
        if mask.data.max() == 1 and labels.max() > 1:
            divided = replace(mask, data=mask.data.astype(labels.dtype))
            divided.data[mask.data > 0] = nearest_labels(mask.data > 0, labels, mask.spacing_mm)
    with transaction.atomic():
        edit = reference.edits.create(
            result=result,
            mask=store.put_written(partial(write_volume, mask), ".nii.gz"),
            as_reference=store.put_written(partial(write_volume, divided), ".nii.gz"),
            created_by=user,
        )
        dataset = reference.version.dataset
        log(dataset.project_id, user, f"saved mask edit {edit.pk} in “{dataset}”")
    return edit


@transaction.atomic
def start_box(
    reference: Reference, corners_mm: Sequence[Sequence[float]], user: User
) -> BoxSegmentation:
    reference.boxes.filter(created_by=user).delete()
    project = reference.version.dataset.project
    job = lifecycle.start(project, Queue.QUICK, Phase("viewer.box", [{}]))
    return reference.boxes.create(job=job, corners_mm=corners_mm, created_by=user)
