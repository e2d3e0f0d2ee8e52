"""Mending masks, and making them a dataset's references."""

from functools import partial

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.segmentation.reading import write_volume
from labelpond.segmentation.schema import LabelSchema
from labelpond.segmentation.volume import Volume
from labelpond_web.datasets import masks
from labelpond_web.datasets.models import Reference, Version
from labelpond_web.datasets.schemas import OfferedMask
from labelpond_web.jobs import store
from labelpond_web.projects.activity import log
from labelpond_web.results.models import CaseResult
from labelpond_web.viewer.models import MaskEdit


@transaction.atomic
def save_edit(
    reference: Reference, result: CaseResult | None, mask: Volume, schema: LabelSchema, user: User
) -> MaskEdit:
    edit = reference.edits.create(
        result=result,
        mask=store.put_written(partial(write_volume, mask), ".nii.gz"),
        label_schema=schema.model_dump(mode="json"),
        created_by=user,
    )
    dataset = reference.version.dataset
    log(dataset.project_id, user, f"saved mask edit {edit.pk} in “{dataset}”")
    return edit


@transaction.atomic
def adopt_edit(edit: MaskEdit, user: User) -> Version:
    dataset, case_id = edit.reference.version.dataset, edit.reference.case_id
    patch = masks.conformed(dataset, {case_id: OfferedMask(edit.mask, edit.schema)})
    keys = {case: key for case, key in patch.masks.items() if key}
    return masks.adopt(dataset, user, keys, str(edit), patch.schema).version
