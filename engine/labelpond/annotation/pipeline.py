"""The stages of an annotation run. Workers fan them out; `run.annotate` loops over them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TypeVar, cast

import numpy as np

from labelpond.annotation.annotators.base import Annotator, Training, collection_sample
from labelpond.annotation.cache import MissingVectors, VectorCache
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.descriptors.picture import Picture
from labelpond.annotation.digests import to_digests
from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.model import Model
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.reading import decode_photo
from labelpond.devices import torch_device
from labelpond.errors import InputError, Problem
from labelpond.progress import Progress, between, unreported
from labelpond.threads import threaded_map

PHOTOS_PER_BATCH = 64

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class PhotoFile:
    name: str  # as problems and results call it
    path: Path
    sha256: str


@dataclass(frozen=True)
class StoredVectors:
    """This stands for one descriptor's vectors, and reads only the rows that are asked for."""

    photos: Sequence[PhotoFile]
    descriptor: Descriptor
    cache: VectorCache

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.photos), self[np.arange(1)].shape[1]

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        photos = [self.photos[row] for row in rows.tolist()]
        return load_vectors(photos, [self.descriptor], self.cache)[self.descriptor]


def choose_photos(
    split: np.ndarray, trains: bool, *, only_needed: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return two masks of bools: the photos that a run learns from, and those that it tags.

    It tags every photo that it does not learn from. With `only_needed`, it tags just the test
    photos or, if there are none, the unlabelled ones.
    """
    learned = (split == Split.TRAIN) & trains
    if not only_needed:
        return learned, ~learned
    return learned, split == (Split.TEST if Split.TEST in split else Split.UNLABELLED)


def prepare(descriptors: Iterable[Descriptor], progress: Progress = unreported) -> None:
    """Fetch and convert any weights. `describe` would too, but with no progress to show."""
    shares = {each: 1 + sum(each.pending_downloads().values()) for each in descriptors}
    done, total = 0, sum(shares.values())
    for descriptor, share in shares.items():
        descriptor.get_ready(between(progress, done / total, (done + share) / total))
        done += share


def needs_gpu(descriptors: Iterable[Descriptor]) -> bool:
    """Tell whether describing would use this machine's GPU, which one process should feed."""
    return any(descriptor.runs_on_gpu for descriptor in descriptors) and bool(torch_device())


def describe(
    photos: Sequence[PhotoFile],
    descriptors: Sequence[Descriptor],
    cache: VectorCache,
    progress: Progress = unreported,
) -> list[Problem]:
    """Cache the vectors that one chunk of photos lacks, and name the photos that cannot be read."""
    hashes = [photo.sha256 for photo in photos]
    lacking = {descriptor: cache.missing([descriptor], hashes) for descriptor in descriptors}
    lacking = {descriptor: absent for descriptor, absent in lacking.items() if absent}
    prepare(lacking, between(progress, 0, 0))  # missing weights are no fault of any one photo
    wanted = set[str]().union(*lacking.values())
    distinct = list({photo.sha256: photo for photo in photos if photo.sha256 in wanted}.values())
    reasons: dict[str, str] = {}

    def begin(photo: PhotoFile) -> dict[Descriptor, np.ndarray]:
        try:
            picture = Picture(decode_photo(photo.path))
            return {each: each.begin(picture) for each in lacking if photo.sha256 in lacking[each]}
        except InputError as error:
            reasons[photo.sha256] = str(error)
            return {}

    # While the GPU works on one batch, threads decode the next.
    with threaded_map(len(distinct) if needs_gpu(lacking) else 1) as each:
        begun = zip(distinct, each(begin, distinct), strict=True)
        computed = _finish(_reporting(begun, len(distinct), progress))
    for descriptor, vectors in computed.items():
        cache.store(descriptor, list(vectors), np.array(list(vectors.values())))
    return [Problem(each.name, reasons[each.sha256]) for each in photos if each.sha256 in reasons]


def _reporting(items: Iterable[Item], count: int, progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items, start=1):
        progress(done / count)
        yield item


def _finish(
    begun: Iterator[tuple[PhotoFile, dict[Descriptor, np.ndarray]]],
) -> dict[Descriptor, dict[str, np.ndarray]]:
    """Complete the vectors in batches, and return them by descriptor and hash."""
    vectors: dict[Descriptor, dict[str, np.ndarray]] = defaultdict(dict)
    while batch := list(islice(begun, PHOTOS_PER_BATCH)):
        for descriptor in {descriptor for _, parts in batch for descriptor in parts}:
            own = {photo.sha256: parts[descriptor] for photo, parts in batch if descriptor in parts}
            vectors[descriptor] |= zip(own, descriptor.finish(list(own.values())), strict=True)
    return vectors


def load_vectors(
    photos: Sequence[PhotoFile], descriptors: Sequence[Descriptor], cache: VectorCache
) -> Vectors:
    """Load described photos' vectors, and compute again any that the cache has dropped."""
    hashes = [photo.sha256 for photo in photos]
    try:
        return cache.load(descriptors, hashes)
    except MissingVectors:
        if problems := describe(photos, descriptors, cache):
            raise InputError(f"{problems[0].path}: {problems[0].reason}") from None
        return cache.load(descriptors, hashes)


def gather_training(
    annotator: Annotator,
    photos: Sequence[PhotoFile],
    labels: Labels,
    others: Sequence[PhotoFile],
    cache: VectorCache,
    seed: int,
) -> Training:
    """Load what a fit may learn from: the labelled `photos`, and how the `others` look."""
    needs, hashes = annotator.needs(), tuple(photo.sha256 for photo in photos)
    if annotator.most_photos_held and len(photos) > annotator.most_photos_held:
        vectors = cast(Vectors, {each: StoredVectors(photos, each, cache) for each in needs})
    else:
        vectors = load_vectors(photos, needs, cache) if photos else {}
    training = Training.of(vectors, labels, hashes, seed, cache, only_given=annotator.learns)
    if not annotator.reads_collection or not (photos or others):
        return training
    rows = collection_sample([*hashes, *(photo.sha256 for photo in others)])
    sample = [photos[row] if row < len(photos) else others[row - len(photos)] for row in rows]
    return replace(training, collection=load_vectors(sample, needs, cache))


def fit(annotator: Annotator, training: Training, progress: Progress = unreported) -> Model:
    """Fit the annotator, and return it as a model.

    Concepts with no training photo are dropped, so that test labels cannot shape a model.
    """
    if annotator.learns:
        training = _learnable(training)
    fitted = annotator.fit(training, progress)
    details = fitted.details | {
        "widths": _widths(annotator, training.vectors),
        "weights": [each.weights() for each in annotator.needs() if each.weights()],
    }
    if paths := {c: training.paths[c] for c in fitted.concepts if c in training.paths}:
        details["paths"] = paths
    return Model(annotator, replace(fitted, details=details), to_digests(training.hashes))


def tag(model: Model, photos: Sequence[PhotoFile], cache: VectorCache) -> Prediction:
    """Tag described photos, refusing other weights or lengths of vector than the model's."""
    needs, details = model.annotator.needs(), model.fit.details
    for descriptor in needs:
        descriptor.check_weights(details)
    vectors = load_vectors(photos, needs, cache)
    for name, width in _widths(model.annotator, vectors).items() if photos else ():
        if width != (fitted := details.get("widths", {}).get(name, width)):
            raise InputError(
                f"These vectors have {width:,} values each, "
                f"but the model was fitted on vectors of {fitted:,}."
            )
    return model.predict(vectors)


def provenance(
    descriptors: Sequence[Descriptor], hashes: Sequence[str], cache: VectorCache
) -> list[dict[str, str]]:
    """Say which weights and which backend made these photos' vectors, once for each pair."""
    return [
        descriptor.weights() | {"backend": backend}
        for descriptor in descriptors
        if descriptor.weights()
        for backend in cache.backends(descriptor, hashes)
    ]


def _widths(annotator: Annotator, vectors: Vectors) -> dict[str, int]:
    """Return the lengths of supplied vectors, which may be any, for the model to record."""
    supplied = (each for each in annotator.needs() if not each.is_computed and each in vectors)
    return {descriptor.kind: vectors[descriptor].shape[1] for descriptor in supplied}


def _learnable(training: Training) -> Training:
    if not training.hashes:
        raise InputError("There are no readable training photos.")
    learnable = training.tag_counts > 0
    if not learnable.any():
        raise InputError("No training photo has a label.")
    return training.of_concepts(learnable)
