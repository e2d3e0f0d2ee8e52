"""One text or one photo through a network, on the quick queue: the web process loads none."""

import io
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone
from PIL import Image

from labelpond.annotation.descriptors.picture import Picture
from labelpond.annotation.prediction import Gallery, Prediction
from labelpond.annotation.pretrained import embed_texts
from labelpond.annotation.reading import decode_photo
from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset
from labelpond_web.explore.models import DroppedPhoto, TextQuery
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.sweep import swept
from labelpond_web.jobs.work import Phase, Publish, Work, hand_over, step
from labelpond_web.results.annotation.tagging import Tagging, can_tag_any_photo
from labelpond_web.runs.models import Run

KEPT_FOR = timedelta(days=1)
LONGEST_TEXT = 200
PHOTO = "photo"


def ask_text(dataset: Dataset, text: str) -> TextQuery:
    """Queue the embedding of a text, or return the query of the same text if it is recent."""
    text = " ".join(text.replace("\0", " ").split())[:LONGEST_TEXT]
    if found := dataset.text_queries.filter(text=text).select_related("job").first():
        return found
    with transaction.atomic():
        job = lifecycle.start(dataset.project, Queue.QUICK, Phase("explore.text", [{}]))
        return dataset.text_queries.create(text=text, job=job)


@step("explore.text", "Reading the text")
def embed(work: Work) -> Publish:
    query = TextQuery.objects.get(job=work.task.job_id)
    [vector] = embed_texts([query.text])
    return lambda: TextQuery.objects.filter(pk=query.pk).update(vector=vector.tobytes())


@transaction.atomic
def drop_photo(run: Run, photo: Path, name: str) -> DroppedPhoto:
    """Move the file, which must be on the same disk as the store, and queue its tagging."""
    if not can_tag_any_photo(Tagging(run)):
        raise InputError("This run has no model that can describe a new photo.")
    job = lifecycle.start(run.dataset.project, Queue.QUICK, Phase("explore.drop", [{}]))
    hand_over(job.pk, photo, PHOTO)
    return run.dropped_photos.create(name=name[:255], job=job)


@step("explore.drop", "Tagging the photo")
def tag(work: Work) -> Publish:
    dropped = DroppedPhoto.objects.get(job=work.task.job_id)
    model, picture = Tagging(dropped.run).model, Picture(decode_photo(work.handed_over(PHOTO)))
    assert model
    vectors = {each: each.describe(picture)[None] for each in model.annotator.needs()}
    preview = io.BytesIO()
    Image.fromarray(picture.rgb).save(preview, "JPEG", quality=85)
    values = {"preview": preview.getvalue(), "prediction": _as_json(model.predict(vectors))}
    return lambda: DroppedPhoto.objects.filter(pk=dropped.pk).update(**values)


def prediction_of(dropped: DroppedPhoto, concepts: tuple[str, ...]) -> Prediction:
    saved = dropped.prediction
    galleries = tuple(
        Gallery(title, np.array(rows), np.array(distances, float), np.array(weights, float))
        for title, rows, distances, weights in saved["galleries"]
    )
    return Prediction(concepts, np.array(saved["scores"]), np.array(saved["decided"]), galleries)


@receiver(swept)
def forget_old_queries(**_: object) -> None:
    for model in (TextQuery, DroppedPhoto):
        if (old := model.objects.filter(job__created__lt=timezone.now() - KEPT_FOR)).exists():
            old.delete()


def _as_json(prediction: Prediction) -> dict[str, Any]:
    def listed(values: np.ndarray) -> list[Any]:
        """Make a list with None for NaN, which JSON lacks."""
        return np.ma.masked_invalid(values).tolist()

    galleries = [
        [each.title, each.rows.tolist(), listed(each.distances), listed(each.weights)]
        for each in prediction.galleries
    ]
    scores, decided = prediction.scores.tolist(), prediction.decided.tolist()
    return {"scores": scores, "decided": decided, "galleries": galleries}
