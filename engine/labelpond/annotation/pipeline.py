"""The stages of an annotation run. Workers fan them out; `run.annotate` loops over them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from pathlib import Path

import numpy as np

from labelpond.annotation.annotators.base import Annotator, Training
from labelpond.annotation.cache import MissingVectors, VectorCache
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.descriptors.own import OWN
from labelpond.annotation.descriptors.picture import Picture
from labelpond.annotation.descriptors.pretrained import Pretrained
from labelpond.annotation.digests import to_digests
from labelpond.annotation.model import Model
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.pretrained import runtime
from labelpond.annotation.pretrained.checkpoints import FOLDER_SETTING
from labelpond.annotation.reading import decode_photo
from labelpond.errors import InputError, Problem
from labelpond.progress import Progress, between, unreported

# Keys of a fit's details, which say what its vectors were.
OWN_WIDTH, NETWORKS = "own_width", "networks"


@dataclass(frozen=True)
class PhotoFile:
    name: str  # as problems and results call it
    path: Path
    sha256: str


def prepare(descriptors: Iterable[Descriptor], progress: Progress = unreported) -> None:
    """Fetches and converts any weights. `describe` would too, but with no progress to show."""
    checkpoints = [each.checkpoint for each in descriptors if isinstance(each, Pretrained)]
    sizes = np.cumsum([0, *(sum(checkpoint.sizes.values()) for checkpoint in checkpoints)])
    for checkpoint, (start, end) in zip(checkpoints, pairwise(sizes.tolist()), strict=True):
        runtime.prepare(checkpoint, between(progress, start / sizes[-1], end / sizes[-1]))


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
    # Missing weights are no fault of any one photo.
    prepare((descriptor for descriptor in lacking if lacking[descriptor]), between(progress, 0, 0))
    problems = []
    for done, photo in enumerate(photos, start=1):
        if wanted := [each for each in lacking if photo.sha256 in lacking[each]]:
            try:
                picture = Picture(decode_photo(photo.path))
                for descriptor in wanted:
                    computed[descriptor][photo.sha256] = descriptor.describe(picture)
                    lacking[descriptor].remove(photo.sha256)
            except InputError as error:
                problems.append(Problem(photo.name, str(error)))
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
    if annotator.learns:
        training = _learnable(training)
    fitted = annotator.fit(training, progress)
    details = dict(fitted.details)
    if OWN in training.vectors:
        details[OWN_WIDTH] = training.vectors[OWN].shape[1]
    if networks := _networks(annotator):
        details[NETWORKS] = networks
    return Model(annotator, replace(fitted, details=details), to_digests(training.hashes))


def tag(model: Model, photos: Sequence[PhotoFile], cache: VectorCache) -> Prediction:
    _check_networks(model)
    vectors = load_vectors(photos, model.annotator.needs(), cache)
    width = model.fit.details.get(OWN_WIDTH)
    if width and photos and vectors[OWN].shape[1] != width:
        raise InputError(
            f"These vectors have {vectors[OWN].shape[1]:,} values each, "
            f"but the model was fitted on vectors of {width:,}."
        )
    return model.predict(vectors)


def _check_networks(model: Model) -> None:
    """Other weights' vectors would be compared with the model's without any error."""
    fitted_with = model.fit.details.get(NETWORKS, {})  # absent from the first release's models
    for name, fingerprint in _networks(model.annotator).items():
        if fitted_with.get(name, fingerprint) != fingerprint:
            raise InputError(
                f"The model was fitted with other weights of {name}. "
                f"Set {FOLDER_SETTING} as it was then, or fit the model again."
            )


def _networks(annotator: Annotator) -> dict[str, str]:
    used = (each.checkpoint for each in annotator.needs() if isinstance(each, Pretrained))
    return {checkpoint.name: checkpoint.fingerprint() for checkpoint in used}


def _learnable(training: Training) -> Training:
    if not training.hashes:
        raise InputError("There are no readable training photos.")
    learnable = training.tags.sum(axis=0) > 0
    if not learnable.any():
        raise InputError("No training photo has a label.")
    concepts = tuple(compress(training.concepts, learnable))
    return replace(training, tags=training.tags[:, learnable], concepts=concepts)
