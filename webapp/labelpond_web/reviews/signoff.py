"""Signing a run off."""

import hashlib
import json
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.errors import InputError
from labelpond_web.datasets.changes import current_version
from labelpond_web.datasets.models import ChangeSet, Reference
from labelpond_web.projects.activity import log
from labelpond_web.results.models import AnnotationResult
from labelpond_web.reviews.models import SignOff, Verdict
from labelpond_web.runs.models import Run
from labelpond_web.viewer.models import MaskEdit


def content_hash(run: Run) -> str:
    """Hash the run's method and output, its and the latest ground truth, its edits and verdicts."""
    verdicts = Verdict.objects.filter(item__review__run=run, decided__isnull=False)
    content = [
        run.parameters,
        run.seed,
        list(AnnotationResult.objects.filter(run=run).values_list("prediction", "photos")),
        list(run.cases.values_list("reference__case", "mask")),
        _ground_truth(run.version.change),
        _ground_truth(run.dataset.changes.latest("pk")),
        list(MaskEdit.objects.filter(result__run=run).values_list("result", "mask")),
        list(verdicts.values_list("pk", "tags", "decision", "edit")),
    ]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _ground_truth(change: ChangeSet) -> list[Any]:
    masks = Reference.objects.filter(version__change=change).values_list("case", "mask")
    return [change.digest, *masks]


@transaction.atomic
def sign_off(run: Run, user: User, seen_hash: str) -> SignOff:
    """`seen_hash` is the content that the user looked at."""
    if not run.job.is_done:
        raise InputError("Only a finished run can be signed off.")
    current_version(run.dataset)
    if seen_hash != content_hash(run):
        raise InputError("The run, its labels or its reviews have changed. Look again, then sign.")
    signature, is_new = run.sign_offs.get_or_create(signer=user, content_hash=seen_hash)
    if is_new:
        log(run.dataset.project_id, user, f"signed off the run “{run}” with hash {seen_hash}")
    return signature
