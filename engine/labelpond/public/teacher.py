"""`labelpond.Teacher`."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from labelpond.annotation import pipeline, run
from labelpond.annotation.annotators.base import Annotator, collection_sample
from labelpond.annotation.annotators.kernel.fusing import FusingAnnotator
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.pipeline import PhotoFile, load_vectors
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.reading import Collection
from labelpond.annotation.teaching.annotator import Taught
from labelpond.annotation.teaching.classifier import Pool, scores_of
from labelpond.annotation.teaching.estimates import Estimates
from labelpond.annotation.teaching.lesson import SCREEN, Lesson
from labelpond.annotation.teaching.space import PHOTOS_AT_ONCE, Space
from labelpond.errors import InputError, InputWarning, Problem, because_of
from labelpond.parallel import chunked
from labelpond.progress import Stages
from labelpond.public.display import progress_bars, warn_of
from labelpond.public.paths import PathLike, folder_of

Photos = PathLike | Iterable[PathLike]


class Teacher:
    """Teach one concept by answering for a few screens of photos, each chosen from the last.

    Parameters
    ----------
    photos : path or list of paths
        A folder of photos, an archive of one, or the photos' files. They need no labels.
    name : str, optional
        The concept, in English. It gives the first guesses.
    examples : list of paths, optional
        Photos among `photos` that have the concept, beside the name or in place of it.
    preset : str or Annotator, optional
        Whose descriptors are used: "best", "fast" or "classic". The default is "best", or
        "classic" if the networks' weights cannot be had.
    seed : int
        Equal inputs, answers and seeds give equal screens.
    progress : bool
        Whether a terminal or notebook shows progress bars.

    Examples
    --------
    >>> import csv, labelpond
    >>> labels = {row["image"]: row["labels"] for row in csv.DictReader(open("train.csv"))}
    >>> teacher = labelpond.Teacher([f"photos/{path}" for path in labels], "sea", preset="classic")
    >>> screen = teacher.next(24)
    >>> teacher.answer({path: "sea" in labels[path.removeprefix("photos/")] for path in screen})
    >>> scores = teacher.score("photos")
    >>> all(0 <= probability <= 1 for probability in scores.values())
    True
    """

    def __init__(
        self,
        photos: Photos,
        name: str = "",
        *,
        examples: Iterable[PathLike] = (),
        preset: str | Annotator | None = None,
        seed: int = 0,
        progress: bool = True,
    ) -> None:
        self.name, self._seed, self._shows_progress = name.strip(), seed, progress
        self._cache = VectorCache()
        self._folder: Path | None = None
        with TemporaryDirectory() as scratch, progress_bars(progress) as stages:
            self._method = _method(preset, stages)
            files, self.problems = self._described(photos, Path(scratch), stages)
            rows = collection_sample([file.sha256 for file in files])
            sample = load_vectors([files[row] for row in rows], self._method.needs(), self._cache)
            self._space = Space.learn(self._method, sample)
            self._matcher = self._method.matcher([self.name], sample, self._cache)
            pool = self._pool(files)
        warn_of(self.problems)
        self._folder = Path(photos).expanduser() if isinstance(photos, str | os.PathLike) else None
        self.photos = tuple(file.name for file in files)
        self._rows = {path: row for row, path in enumerate(self.photos)}
        self._lesson, self._drawn = Lesson(pool, pool[rows]), set[int]()
        self.answer(dict.fromkeys(examples, True))

    def next(self, count: int = SCREEN, *, sample: int = 0) -> list[str]:
        """Return the paths of `count` unanswered photos, or of as many as are left.

        `sample` of them are drawn at random for `estimates`, and kept out of fitting.
        """
        if count < 0 or sample < 0:
            raise InputError("A screen cannot have a negative number of photos.")
        random = np.random.default_rng([self._seed, len(self.answers)])
        screen = self._lesson.next(count, sample, random)
        self._drawn = self._drawn.difference(screen.chosen.tolist()).union(screen.sampled.tolist())
        return [self.photos[row] for row in (*screen.chosen, *screen.sampled)]

    def answer(self, answers: Mapping[PathLike, bool]) -> None:
        """Say which photos have the concept. Any photo may be answered, and answered again."""
        taught, sampled = dict(self._lesson.taught), dict(self._lesson.sampled)
        for path, answer in answers.items():
            if answer not in (True, False):
                raise InputError(f"The answer for {path} must be True or False, not {answer!r}.")
            row = self._row(path)
            (sampled if row in self._drawn else taught)[row] = bool(answer)
        self._lesson = replace(self._lesson, taught=taught, sampled=sampled)

    @property
    def answers(self) -> dict[str, bool]:
        given = {**self._lesson.taught, **self._lesson.sampled}
        return {self.photos[row]: answer for row, answer in given.items()}

    @property
    def tags(self) -> dict[str, bool]:
        """Return each photo's answer or, failing that, the guess."""
        return dict(zip(self.photos, self._lesson.tags.tolist(), strict=True))

    @property
    def has_settled(self) -> bool:
        """Tell whether more screens have stopped helping."""
        return self._lesson.has_settled

    def estimates(self) -> Estimates:
        """Estimate the precision and recall of `tags`, and the photos still to find."""
        if not self._lesson.sampled:
            raise InputError("Estimates need a sample: answer some screens from next(sample=4).")
        return self._lesson.estimates()

    def score(self, photos: Photos | None = None) -> dict[str, float]:
        """Give each photo's probability, shifted so that 0.5 decides the tag with the best F.

        `photos` is a folder, an archive, or paths that may be relative to the collection's
        folder. The default is the collection itself. A score ignores the others in its batch.
        """
        names, pool = self.photos, self._lesson.pool
        if photos is not None:
            with TemporaryDirectory() as scratch, progress_bars(self._shows_progress) as stages:
                files, problems = self._described(photos, Path(scratch), stages)
                names, pool = tuple(file.name for file in files), self._pool(files)
            warn_of(problems)
        batches = np.split(np.arange(len(pool)), range(PHOTOS_AT_ONCE, len(pool), PHOTOS_AT_ONCE))
        scores = [scores_of(pool[rows], self._lesson.classifier.rule) for rows in batches]
        return dict(zip(names, np.concatenate(scores).tolist(), strict=True))

    def __repr__(self) -> str:
        return f"<Teacher of {self.name!r}: {len(self.answers):,} of {len(self.photos):,} answered>"

    def _row(self, path: PathLike) -> int:
        relative = Path(path)
        if self._folder and relative.is_relative_to(self._folder):
            relative = relative.relative_to(self._folder)
        for name in (os.fspath(path), relative.as_posix()):
            if name in self._rows:
                return self._rows[name]
        raise InputError(f"{path} is not among the photos that are being taught.")

    def _described(
        self, photos: Photos, scratch: Path, stages: Stages
    ) -> tuple[list[PhotoFile], list[Problem]]:
        collection = _collection(photos, scratch, self._folder)
        rows, needs = np.arange(len(collection.photos)), self._method.needs()
        files, unread = run.describe_rows(collection, rows, needs, self._cache, stages)
        if not files:
            raise because_of("There is no readable photo.", unread)
        return list(files.values()), [*collection.problems, *unread]

    def _pool(self, files: Sequence[PhotoFile]) -> Pool:
        """Encode the photos, holding only one chunk's full vectors in memory at a time."""
        features = np.empty((len(files), self._space.dimensions), np.float32)
        matches = np.empty((len(files), 1), np.float32)
        for rows in chunked(range(len(files)), PHOTOS_AT_ONCE):
            vectors = load_vectors([files[row] for row in rows], self._method.needs(), self._cache)
            features[rows], matches[rows] = self._method.encode(self._space, self._matcher, vectors)
        return Pool(features, matches[:, 0])


def _method(preset: str | Annotator | None, stages: Stages) -> Taught:
    chosen = PRESETS.parse(preset or "taught")
    if not isinstance(chosen, FusingAnnotator) or not all(d.is_computed for d in chosen.needs()):
        raise InputError(
            "Teaching takes the descriptors of a preset such as best, fast or classic."
        )
    if preset is None and chosen.pending_downloads():
        try:
            pipeline.prepare(chosen.needs(), stages("Fetching weights"))
        except InputError as error:
            message = f"Teaching with the classic descriptors, which cannot read the name. {error}"
            warnings.warn(message, InputWarning, stacklevel=3)
            return _method("classic", stages)
    return Taught.like(chosen)


def _collection(photos: Photos, scratch: Path, folder: Path | None) -> Collection:
    """Collect the photos. A list of paths is looked for in `folder` first."""
    if isinstance(photos, str | os.PathLike):
        root, problems = folder_of(photos, scratch)
        if root.is_dir():
            return replace(run.unlabelled(root), problems=tuple(problems))
        photos = [photos]
    names = tuple(dict.fromkeys(os.fspath(path) for path in photos))
    is_inside = folder is not None and any((folder / name).is_file() for name in names)
    return run.unlabelled(folder if folder and is_inside else Path(), names)
