"""A whole annotation run on this machine's cores, for the command line and notebooks."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse

from labelpond.annotation.annotators.base import Annotator
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.completion import missing_tags
from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.metrics import Evaluation, evaluate
from labelpond.annotation.model import Model
from labelpond.annotation.pipeline import (
    PhotoFile,
    choose_photos,
    describe,
    fit,
    gather_training,
    needs_gpu,
    prepare,
    provenance,
    tag,
)
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.reading import Collection, list_photos
from labelpond.errors import InputError, Problem, because_of
from labelpond.files import sha256_of
from labelpond.parallel import chunked, map_on_cores
from labelpond.progress import Progress, Stages, unreported, unwatched
from labelpond.threads import threaded_map

PHOTOS_PER_READ = 64
LARGE_FILE_BYTES = 100_000  # smaller ones are hashed sooner than threads can trade the GIL
PHOTOS_PER_CHUNK = 256
FEWEST_PER_CHUNK = 64  # fewer are done before a process has started
PHOTOS_PER_PREDICTION = 1024  # about a second, so that workers share the tagging and can be stopped
MOST_SCORES_IN_MEMORY = 2**25


@dataclass(frozen=True)
class Outcome:
    model: Model
    training_photos: tuple[str, ...]  # what galleries point to; empty when the model was given
    photos: tuple[str, ...]  # the prediction's rows
    prediction: Prediction
    evaluation: Evaluation | None  # None without test labels
    problems: tuple[Problem, ...]
    missing: sparse.csr_array  # the chances of keywords that the training photos seem to lack
    vectors: list[dict[str, str]]  # the weights and backends that made the vectors


def annotate(
    collection: Collection,
    method: Annotator | Model,
    *,
    seed: int = 0,
    cache: VectorCache | None = None,
    stages: Stages = unwatched,
) -> Outcome:
    """Fit an annotator, or take a model, and tag the test photos or else the unlabelled ones."""
    cache, labels = cache or VectorCache(), collection.labels
    annotator = method.annotator if isinstance(method, Model) else method
    needs, trains = annotator.needs(), method is annotator and annotator.learns
    learned, wanted = choose_photos(labels.split, trains, only_needed=True)
    if trains and not learned.any():
        raise InputError(
            "No labels were found to learn from. Give training labels, a saved model, "
            "or the names of the concepts to look for."
        )
    is_tested = Split.TEST in labels.split
    rows = np.flatnonzero(learned | wanted)
    photos, problems = describe_rows(collection, rows, needs, cache, stages)
    trained, tagged = _within(photos, learned), _within(photos, wanted)
    if not tagged and (is_tested or not trains):
        raise because_of("There is no readable photo to tag.", problems)
    known, files = labels.take(np.fromiter(trained, int)), list(tagged.values())
    if not isinstance(method, Model):
        training = gather_training(method, list(trained.values()), known, files, cache, seed)
        method = fit(method, training, stages("Fitting"))
    prediction = _predict(method, files, cache, stages("Tagging"))
    truth = labels.take(np.fromiter(tagged, int))
    return Outcome(
        method,
        _names(trained.values()),
        _names(tagged.values()),
        prediction,
        evaluate(prediction, truth) if is_tested else None,
        (*collection.problems, *problems),
        missing_tags(known, method.fit),
        provenance(needs, [photo.sha256 for photo in photos.values()], cache),
    )


def unlabelled(root: Path, photos: tuple[str, ...] | None = None) -> Collection:
    """Collect these photos, or all under `root`, and ignore any label tables among them."""
    photos = list_photos(root) if photos is None else photos
    split = np.full(len(photos), Split.UNLABELLED, np.uint8)
    return Collection(
        root, photos, Labels.from_tags((), np.zeros((len(photos), 0), bool), split), (), ()
    )


def describe_rows(
    collection: Collection,
    rows: np.ndarray,
    descriptors: Sequence[Descriptor],
    cache: VectorCache,
    stages: Stages,
) -> tuple[dict[int, PhotoFile], list[Problem]]:
    """Return the photos that now have vectors, by row, and why the others have none."""
    photos, problems = _identify(collection, rows, stages("Reading"))
    problems += describe_files(list(photos.values()), descriptors, cache, stages)
    failed = {problem.path for problem in problems}
    return {row: photo for row, photo in photos.items() if photo.name not in failed}, problems


def describe_files(
    photos: Sequence[PhotoFile],
    descriptors: Sequence[Descriptor],
    cache: VectorCache,
    stages: Stages,
) -> list[Problem]:
    """Cache the vectors that these photos lack, and name the photos that cannot be read."""
    missing = cache.missing(descriptors, [photo.sha256 for photo in photos])
    if not (lacking := [photo for photo in photos if photo.sha256 in missing]):
        return []
    downloads = any(descriptor.pending_downloads() for descriptor in descriptors)
    prepare(descriptors, stages("Fetching weights") if downloads else unreported)
    work = partial(describe, descriptors=descriptors, cache=cache)
    processes = 1 if needs_gpu(descriptors) else None
    found = map_on_cores(work, _even_chunks(lacking), stages("Describing"), processes)
    return [problem for problems in found for problem in problems]


def _even_chunks(photos: Sequence[PhotoFile]) -> list[Sequence[PhotoFile]]:
    """Cut the photos into an even number of equal chunks, so that no core is left working alone."""
    pairs = math.ceil(len(photos) / (2 * PHOTOS_PER_CHUNK)) or 1
    return chunked(photos, max(FEWEST_PER_CHUNK, math.ceil(len(photos) / (2 * pairs))))


def _identify(
    collection: Collection, rows: np.ndarray, progress: Progress
) -> tuple[dict[int, PhotoFile], list[Problem]]:
    def read(chunk: Sequence[int]) -> dict[int, PhotoFile | Problem]:
        return {row: _hashed(collection.root, collection.photos[row]) for row in chunk}

    chunks = chunked(rows.tolist(), PHOTOS_PER_READ)
    first = (collection.root / collection.photos[row] for row in rows[:PHOTOS_PER_READ])
    large = any(path.is_file() and path.stat().st_size > LARGE_FILE_BYTES for path in first)
    found: dict[int, PhotoFile | Problem] = {}
    with threaded_map(len(chunks) if large else 1) as each:
        for part in each(read, chunks):
            found |= part
            progress(len(found) / len(rows))
    photos = {row: photo for row, photo in found.items() if isinstance(photo, PhotoFile)}
    return photos, [problem for problem in found.values() if isinstance(problem, Problem)]


def _hashed(root: Path, name: str) -> PhotoFile | Problem:
    path = root / name
    try:
        return PhotoFile(name, path, sha256_of(path))
    except OSError as error:
        return Problem(name, f"{error.strerror}.")


def _within(photos: dict[int, PhotoFile], chosen: np.ndarray) -> dict[int, PhotoFile]:
    return {row: photo for row, photo in photos.items() if chosen[row]}


def _predict(
    model: Model, photos: Sequence[PhotoFile], cache: VectorCache, progress: Progress
) -> Prediction:
    if not photos:
        shape = (0, len(model.concepts))
        return Prediction(model.concepts, np.zeros(shape, np.float32), np.zeros(shape, bool))
    chunks = chunked(photos, PHOTOS_PER_PREDICTION)

    def parts() -> Iterator[Prediction]:
        for done, chunk in enumerate(chunks, start=1):
            yield tag(model, chunk, cache)
            progress(done / len(chunks))

    if len(photos) * len(model.concepts) <= MOST_SCORES_IN_MEMORY:
        return Prediction.concatenate(list(parts()))
    # A mapped file outlives its name, so its space is freed with the prediction.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Prediction.save_parts(path := Path(folder) / "prediction", parts(), len(photos))
        return Prediction.load(path)


def _names(photos: Iterable[PhotoFile]) -> tuple[str, ...]:
    return tuple(photo.name for photo in photos)
