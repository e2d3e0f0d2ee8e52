"""Uploading vectors that were made elsewhere, for the `own` descriptor."""

from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond.annotation.digests import to_digests
from labelpond.annotation.own_vectors import SuppliedVectors, read_vectors
from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.explore.pages import photo_dataset
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase, Publish, Work, hand_over, step
from labelpond_web.projects.access import Request
from labelpond_web.projects.activity import log
from labelpond_web.projects.models import Role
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
    photos = photos_in_order(upload.dataset.current.photo_labels.photo_ids)
    photos.sort(key=lambda photo: photo.path)
    matched = read_vectors(
        work.handed_over(UPLOAD), [photo.path for photo in photos], upload.source
    )
    digests = to_digests(photos[row].content for row in matched.rows)
    SuppliedVectors(digests, matched.vectors).save(work.scratch / "supplied")
    upload.content = work.store(work.scratch / "supplied", ".safetensors")
    upload.photos, upload.width = matched.vectors.shape
    upload.problems = [(each.path, each.reason) for each in matched.problems[:PROBLEMS_KEPT]]

    def publish() -> None:
        upload.save()
        upload.dataset.vector_files.filter(pk__lt=upload.pk).delete()

    return publish


def own_vectors(request: Request, dataset_id: int) -> HttpResponse:
    if request.method == "POST":
        dataset, _ = photo_dataset(request, dataset_id, Role.EDITOR)
        file = request.FILES.get("vectors")
        if not isinstance(file, TemporaryUploadedFile):
            raise InputError("Choose a file of vectors.")
        upload_vectors(dataset, Path(file.temporary_file_path()), file.name or "", request.user)
        return redirect("own-vectors", dataset.pk)
    dataset, version = photo_dataset(request, dataset_id)
    context = {
        "dataset": dataset,
        "photos": len(version.photo_labels.photo_ids),
        "pending": dataset.vector_files.filter(content="").first(),
        "current": dataset.vector_files.exclude(content="").first(),
    }
    return TemplateResponse(request, "explore/own_vectors.html", context)
