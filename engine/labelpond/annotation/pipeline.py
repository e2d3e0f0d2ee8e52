"""The stages of an annotation run. Workers fan them out; `run.annotate` loops over them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from labelpond.annotation.annotators.base import Annotator, Training
from labelpond.annotation.cache import MissingVectors, VectorCache
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.descriptors.picture import Picture
from labelpond.annotation.digests import to_digests
from labelpond.annotation.model import Model
from labelpond.annotation.reading import decode_photo
from labelpond.errors import InputError, Problem
from labelpond.progress import Progress, unreported


@dataclass(frozen=True)
class PhotoFile:
    name: str  # as problems and results call it
    path: Path
    sha256: str


def describe(
    photos: Sequence[PhotoFile],
    descriptors: Sequence[Descriptor],
    cache: VectorCache,
    progress: Progress = unreported,
) -> list[Problem]:
    """Caches the vectors that one chunk of photos lacks, and names the photos it cannot read."""
    hashes = [photo.sha256 for photo in photos]
    lacking = {descriptor: cache.missing([descriptor], hashes) for descriptor in descriptors}
    computed: dict[Descriptor, dict[str, np.ndarray]] = {descriptor: {} for descriptor in lacking}
    problems = []
    for done, photo in enumerate(photos, start=1):
        if wanted := [each for each in lacking if photo.sha256 in lacking[each]]:
            try:
                picture = Picture(decode_photo(photo.path))
            except InputError as error:
                problems.append(Problem(photo.name, str(error)))
            else:
                for descriptor in wanted:
                    computed[descriptor][photo.sha256] = descriptor.describe(picture)
                    lacking[descriptor].remove(photo.sha256)
        progress(done / len(photos))
    for descriptor, vectors in computed.items():
        cache.store(descriptor, list(vectors), np.array(list(vectors.values())))
    return problems


def load_vectors(
    photos: Sequence[PhotoFile], descriptors: Sequence[Descriptor], cache: VectorCache
) -> Vectors:
    """The vectors of described photos, computed again if the cache has dropped them meanwhile."""
    hashes = [photo.sha256 for photo in photos]
    try:
        return cache.load(descriptors, hashes)
    except MissingVectors:
        if problems := describe(photos, descriptors, cache):
            raise InputError(f"{problems[0].path}: {problems[0].reason}") from None
        return cache.load(descriptors, hashes)


def fit(annotator: Annotator, training: Training, progress: Progress = unreported) -> Model:
    """Concepts with no training photo are dropped, so that test labels cannot shape a model."""
    if not training.hashes:
        raise InputError("There are no readable training photos.")
    learnable = training.tags.sum(axis=0) > 0
    if not learnable.any():
        raise InputError("No training photo has a label.")
    concepts = tuple(compress(training.concepts, learnable))
    training = replace(training, tags=training.tags[:, learnable], concepts=concepts)
    return Model(annotator, annotator.fit(training, progress), to_digests(training.hashes))
