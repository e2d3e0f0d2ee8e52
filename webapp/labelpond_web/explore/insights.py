"""Working out a version's concept counts, co-occurrence and duplicates."""

import numpy as np
from django.db import transaction

from labelpond.annotation.insights import Insights
from labelpond_web.datasets.models import Dataset, Version
from labelpond_web.explore.models import Insight
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase, Publish, Work, step


def insight_into(version: Version) -> Insight:
    return Insight.objects.filter(version=version).first() or request_insight(version)


@transaction.atomic
def request_insight(version: Version) -> Insight:
    """Return the version's insight, which is queued if there is none yet.

    It replaces earlier ones.
    """
    Dataset.objects.select_for_update().get(pk=version.dataset_id)
    if found := Insight.objects.filter(version=version).first():
        return found
    Insight.objects.filter(version__dataset=version.dataset_id).delete()
    job = lifecycle.start(version.dataset.project, Queue.QUICK, Phase("explore.insights", [{}]))
    return Insight.objects.create(version=version, job=job)


@step("explore.insights", "Counting concepts and finding duplicates")
def work_out(work: Work) -> Publish:
    wanted = Insight.objects.get(job=work.task.job_id)
    known, photos = wanted.version.photo_labels, wanted.version.dataset.photos
    marks = {pk: rest for pk, *rest in photos.values_list("pk", "content", "fingerprint")}
    hashes, fingerprints = zip(*(marks[pk] for pk in known.photo_ids.tolist()), strict=True)
    Insights.of(known.labels, hashes, fingerprints).save(work.scratch / "insights")
    key = work.store(work.scratch / "insights", ".safetensors")
    return lambda: Insight.objects.filter(pk=wanted.pk).update(content=key)


def kinds_of_group(found: Insights) -> dict[str, np.ndarray]:
    """Say for each kind of duplicates which groups are of it."""
    return {
        "all": np.ones_like(found.exact),
        "exact": found.exact,
        "near": ~found.exact,
        "leaking": found.leaked > 0,
        "disputed": found.disputed,
    }
