"""Freeing the disk after a deletion."""

from labelpond_web.datasets.models import Photo
from labelpond_web.datasets.vectors import vector_cache
from labelpond_web.jobs import store
from labelpond_web.jobs.work import Work, step


@step("storage.tidy", "Freeing disk space")
def tidy(work: Work) -> None:
    store.collect()


@step("storage.prune-vectors", "Freeing disk space")
def prune_vectors(work: Work) -> None:
    vector_cache().keep_only(set(Photo.objects.values_list("content", flat=True)))
