"""Mending masks, and making them a dataset's references."""

import json
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.segmentation.outcome import Scores
from labelpond.segmentation.pipeline import score_mask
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


def scores_of(edit: MaskEdit, result: CaseResult) -> Scores:
    """Return the metrics of a mend of this result, by the rules of its run."""
    if not edit.scores_json:
        scoring = result.run.scoring.model_copy(update={"masks": edit.schema})
        files, contrast = result.reference.files(), result.outcome.main_contrast
        outcome = score_mask(files, store.path_of(edit.mask), scoring, contrast)
        if outcome.error:
            return {}
        edit.scores_json = json.dumps(outcome.metrics)
        MaskEdit.objects.filter(pk=edit.pk).update(scores_json=edit.scores_json)
    scores: Scores = json.loads(edit.scores_json)
    return scores


@transaction.atomic
def adopt_edit(edit: MaskEdit, user: User) -> Version:
    dataset, case_id = edit.reference.version.dataset, edit.reference.case_id
    patch = masks.conformed(dataset, {case_id: OfferedMask(edit.mask, edit.schema)})
    keys = {case: key for case, key in patch.masks.items() if key}
    return masks.adopt(dataset, user, keys, str(edit), patch.schema).version
