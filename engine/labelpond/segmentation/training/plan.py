"""Training in stages that can run apart: examples for each case, then a fit for each fold."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np

from labelpond.arrays import load_arrays
from labelpond.errors import InputError
from labelpond.progress import Progress, unreported
from labelpond.segmentation.grids import resample
from labelpond.segmentation.outcome import Record
from labelpond.segmentation.patients import patient_of
from labelpond.segmentation.preparation import preparation_of
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import CaseFiles, VolumeSource, load_case
from labelpond.segmentation.reading.cases import read_labels
from labelpond.segmentation.training.contrasts import choose_contrasts, pick_scans
from labelpond.segmentation.training.learner import FittedModel, Learner

MOST_LABELS = 32


class TrainingPlan(Record):
    """Who trains which model. Cases are known by their place in the list that was planned."""

    method: Annotated[Learner, PRESETS]
    seed: int
    contrasts: tuple[str, ...]
    # Labelled case -> the fold that holds it out. The model of fold None learns from them all.
    folds: dict[int, int | None]

    @classmethod
    def plan(
        cls, method: Learner, cases: Sequence[CaseFiles], seed: int, *, validate: bool = True
    ) -> "TrainingPlan":
        labelled = {place: case for place, case in enumerate(cases) if case.mask}
        if not labelled:
            raise InputError("Training needs reference masks, and no case has one.")
        contrasts = choose_contrasts(list(labelled.values()), method.contrasts)
        folds: dict[int, int | None] = dict.fromkeys(labelled)
        if validate:
            names = [case.name for case in labelled.values()]
            marked = [each.name for each in cases if each.mask and marks_anything(each.mask)]
            assigned = assign_folds(names, method.folds, seed, marked)
            folds = dict(zip(labelled, assigned, strict=True))
        return cls(method=method, seed=seed, contrasts=contrasts, folds=folds)

    @property
    def fits(self) -> list[int | None]:
        return [None, *sorted({fold for fold in self.folds.values() if fold is not None})]

    def prepare(self, files: CaseFiles, path: Path, preparation_path: Path | None = None) -> None:
        """Save a labelled case's examples, or raise `InputError` if it cannot be used."""
        case = load_case(files)
        scans = pick_scans(case.scans, self.contrasts)
        assert case.mask is not None
        labels = resample(case.mask, next(iter(scans.values())), labels=True).data
        prepared = preparation_of(case, preparation_path).apply(scans)
        self.method.save_examples(prepared, labels, self.seed, path)

    def fit(self, fold: int | None, folder: Path, progress: Progress = unreported) -> FittedModel:
        """Fit a model on the examples in `folder`, without those of this fold."""
        paths = {place: folder / examples_name(place) for place in self.folds}
        paths = {place: path for place, path in paths.items() if path.exists()}
        # Every fold gets the same list of label values, so that all score the same regions.
        values = {path: load_arrays(path)[0]["values"].tolist() for path in paths.values()}
        labels = {value for each in values.values() for value in each}
        if len(labels) > MOST_LABELS:
            raise InputError(f"The masks hold {len(labels):,} labels; the limit is {MOST_LABELS}.")
        used = [path for place, path in paths.items() if fold is None or self.folds[place] != fold]
        if labels and used and not any(values[path] for path in used):
            raise InputError(
                f"Cross-validation has nothing to learn from: every mask outside fold {fold} is "
                "empty. Give more patients a mask that is not empty, and start a new run."
            )
        ordered = tuple(sorted(labels))
        return self.method.fit_model(used, self.contrasts, ordered, self.seed, progress)


def examples_name(place: int) -> str:
    return f"examples-{place}.safetensors"


def model_name(fold: int | None) -> str:
    return "model.safetensors" if fold is None else f"fold-{fold}.safetensors"


def marks_anything(mask: VolumeSource | Path) -> bool:
    """Say whether a mask can be read, and is not empty."""
    try:
        return bool(read_labels(VolumeSource.of(mask))[0].data.any())
    except InputError:
        return False


def assign_folds(
    case_names: Sequence[str], folds: int, seed: int, marked: Iterable[str] = ()
) -> list[int]:
    """Give each case a fold, from 1. A patient's visits stay together.

    The patients of the `marked` cases, whose masks are not empty, are assigned first. If there are
    two, every fold thus has one to learn from.
    """
    patients = sorted(set(map(patient_of, case_names)))
    if len(patients) < 2:
        raise InputError("Cross-validation needs the masks of at least two patients.")
    turns = np.random.default_rng(seed).permutation(len(patients))
    is_unmarked = ~np.isin(patients, list(map(patient_of, marked)))
    order = np.lexsort((turns, is_unmarked))
    fold_of = {patients[place]: turn % folds + 1 for turn, place in enumerate(order)}
    return [fold_of[patient_of(name)] for name in case_names]
