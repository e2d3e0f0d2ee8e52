"""Uploading vectors that were made elsewhere, for the `own` descriptor."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.annotation.digests import to_digests
from labelpond.annotation.own_vectors import SuppliedVectors, read_vectors
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.photos import fields_in_order
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase, Publish, Work, hand_over, step
from labelpond_web.projects.activity import log
from labelpond_web.results.models import VectorFile

UPLOAD = "vectors"
PROBLEMS_KEPT = 100


@transaction.atomic
def upload_vectors(dataset: Dataset, path: Path, name: str, user: User) -> VectorFile:
    """Moves the file, which must be on the same disk as the store, and queues its reading.

    The dataset's earlier vectors stay in use until these have been read.
    """
    dataset.vector_files.filter(content="").delete()
    job = lifecycle.start(dataset.project, Queue.QUICK, Phase("explore.vectors", [{}]))
    hand_over(job.pk, path, UPLOAD)
    log(dataset.project_id, user, f"uploaded vectors to “{dataset}”")
    return dataset.vector_files.create(source=name[-255:], job=job)


@step("explore.vectors", "Reading the vectors")
def read(work: Work) -> Publish:
    upload = VectorFile.objects.get(job=work.task.job_id)
    assert upload.dataset.current
    ids = upload.dataset.current.photo_labels.photo_ids
    photos = sorted(fields_in_order(ids, "path", "content"))
    matched = read_vectors(work.handed_over(UPLOAD), [path for path, _ in photos], upload.source)
    digests = to_digests(photos[row][1] for row in matched.rows)
    SuppliedVectors(digests, matched.vectors).save(work.scratch / "supplied")
    upload.content = work.store(work.scratch / "supplied", ".safetensors")
    upload.photos, upload.width = matched.vectors.shape
    upload.problems = [(each.path, each.reason) for each in matched.problems[:PROBLEMS_KEPT]]

    def publish() -> None:
        upload.save()
        upload.dataset.vector_files.filter(pk__lt=upload.pk).delete()

    return publish
