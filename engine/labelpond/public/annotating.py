"""`labelpond.annotate`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from labelpond.annotation import run
from labelpond.annotation.annotators.base import Annotator
from labelpond.annotation.annotators.kernel.core import core_notes
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.completion import as_incomplete
from labelpond.annotation.concept_lists import read_concepts
from labelpond.annotation.descriptors.own import OWN
from labelpond.annotation.labels import Split
from labelpond.annotation.model import Model
from labelpond.annotation.own_vectors import supply_vectors
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.reading import Collection, read_collection
from labelpond.errors import InputError
from labelpond.public.annotation_result import TaggedPhotos
from labelpond.public.display import progress_bars, warn_of
from labelpond.public.paths import PathLike, existing, folder_of
from labelpond.public.photo_inputs import label_file, vector_file
from labelpond.settings import override


def annotate(
    photos: PathLike,
    train: Any = None,
    test: Any = None,
    *,
    model: Model | PathLike | None = None,
    concepts: Iterable[str] | PathLike | None = None,
    incomplete: bool = False,
    vectors: Any = None,
    preset: str | Annotator | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    progress: bool = True,
    **more_settings: Any,
) -> TaggedPhotos:
    """Tag photos, and score the tags where there are test labels.

    The photos in `test` are tagged or, without it, every photo that is not in `train`. With none
    of `train`, `model` and `concepts`, the labels are looked for among the photos, as an import
    does, and a fifth of them is held out unless they name a test set.

    Parameters
    ----------
    photos : path
        A folder of photos, or a zip or tar archive of one.
    train, test : path, DataFrame or mapping, optional
        Labels in any form that Labelpond reads, or a mapping from each photo's path to its tags.
    model : Model or path, optional
        A fitted model to apply, in place of `train`.
    concepts : list of str or path, optional
        Names to tag with and no labels, in place of `train`.
    incomplete : bool
        Whether the training labels may lack tags, as a catalogue's keywords do. The result's
        `missing` then has the tags that the training photos seem to lack.
    vectors : path, array, DataFrame or mapping, optional
        Your own vectors, in place of the preset's descriptors. A bare array has a row for each
        photo, in the sorted order of their paths.
    preset : str or Annotator, optional
        The method. The default is "best", or "zero-shot" with `concepts`.
    settings : mapping, optional
        Changes to the preset, such as `{"kernel.penalty": 0.1}`. Keyword arguments work too.
    seed : int
        Equal inputs and seeds give equal results.
    progress : bool
        Whether a terminal or notebook shows progress bars.

    Returns
    -------
    TaggedPhotos
        It has `metrics`, `tags`, `scores`, `model`, `problems` and `save`.

    Raises
    ------
    InputError
        If the files or settings cannot be used. A single bad photo is left out, with a warning.

    Examples
    --------
    >>> import labelpond
    >>> result = labelpond.annotate("photos", "train.csv", "test.csv", preset="patsi-cedd", k=5)
    >>> result.metrics["map"] > 0.5
    True
    >>> result.scores.shape == (len(result.tags), len(result.concepts))
    True
    """
    changes = {**(settings or {}), **more_settings}
    if sum(each is not None for each in (train, model, concepts)) > 1:
        raise InputError("Give only one of train, model and concepts.")
    if model is not None and (preset or changes):
        raise InputError("A model brings its own parameters, so it takes no preset or settings.")
    method = _annotator(preset, changes, concepts, vectors) if model is None else _model(model)
    if incomplete and (isinstance(method, Model) or not method.learns):
        raise InputError("`incomplete` describes training labels, but this run learns from none.")
    _check_vectors(method.annotator if isinstance(method, Model) else method, vectors)
    with TemporaryDirectory() as name, progress_bars(progress) as stages:
        scratch, cache = Path(name), VectorCache()
        root, problems = folder_of(photos, scratch)
        must_find_labels = model is None and concepts is None
        collection = _collection(root, train, test, must_find_labels, seed, scratch)
        if incomplete:
            # A test set of its own is taken to be labelled with care.
            is_patchy = (collection.labels.split == Split.TRAIN) | (test is None)
            collection = replace(collection, labels=as_incomplete(collection.labels, is_patchy))
        if vectors is not None:
            file = vector_file(vectors, scratch / "vectors.npz")
            cache, unmatched = supply_vectors(file, collection.root, collection.photos, cache)
            problems += unmatched
        collection = replace(collection, problems=(*collection.problems, *problems))
        outcome = run.annotate(collection, method, seed=seed, cache=cache, stages=stages)
    warn_of(outcome.problems)
    given: Iterable[Any] = (each for each in (train, test, concepts, vectors) if _is_path(each))
    inputs = (*map(existing, given), *(root.glob("*.csv") if train is None else ()))
    notes = (*collection.notes, *(outcome.evaluation.caveats() if outcome.evaluation else ()))
    notes += tuple(core_notes(outcome.model.fit) if model is None else ())
    return TaggedPhotos(outcome, notes, seed if model is None else None, inputs)


def _model(model: Model | PathLike) -> Model:
    return model if isinstance(model, Model) else Model.load(existing(model))


def _annotator(
    preset: str | Annotator | None, changes: Mapping[str, Any], concepts: Any, vectors: Any
) -> Annotator:
    annotator = PRESETS.parse(preset or (PRESETS.default if concepts is None else "zero-shot"))
    if concepts is not None:
        if annotator.learns:
            raise InputError(
                f"The {preset} preset learns from labels, not from a list of concepts."
            )
        names = read_concepts(existing(concepts)) if _is_path(concepts) else tuple(concepts)
        annotator = override(annotator, {"concepts": names})
    return override(annotator if vectors is None else annotator.on(OWN), changes)


def _check_vectors(annotator: Annotator, vectors: Any) -> None:
    needs_them = not all(descriptor.is_computed for descriptor in annotator.needs())
    if needs_them and vectors is None:
        raise InputError("The `own` descriptor needs your vectors: add `vectors`.")
    if vectors is not None and not needs_them:
        raise InputError("This model or preset does not use the `own` descriptor's vectors.")


def _collection(
    root: Path, train: Any, test: Any, must_find_labels: bool, seed: int, scratch: Path
) -> Collection:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder or an archive of photos.")
    if train is None and test is None:
        return read_collection(root, seed=seed) if must_find_labels else run.unlabelled(root)
    return read_collection(
        root,
        train=None if train is None else label_file(train, scratch / "train.csv"),
        test=None if test is None else label_file(test, scratch / "test.csv"),
    )


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)
