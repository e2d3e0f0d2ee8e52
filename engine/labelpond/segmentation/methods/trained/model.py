"""A fitted model: it segments cases, and is kept as one safetensors file."""

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError
from labelpond.progress import Progress
from labelpond.segmentation.confidence import expected_dice
from labelpond.segmentation.known_schemas import schema_of_values
from labelpond.segmentation.methods.base import Method, Segmentation
from labelpond.segmentation.methods.trained.appearance import Map, appearance_maps, for_locating
from labelpond.segmentation.methods.trained.context import Context, context_of
from labelpond.segmentation.methods.trained.examples import between_lattice, features_on, lattice
from labelpond.segmentation.methods.trained.filters import read_at
from labelpond.segmentation.methods.trained.method import ADJUSTABLE, Trained
from labelpond.segmentation.methods.trained.outline import classes_within, outline
from labelpond.segmentation.methods.trained.trees import Trees
from labelpond.segmentation.methods.trained.view import WorkingCase, view_of
from labelpond.segmentation.methods.tumour.method import NOTHING_FOUND
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.schema import LabelSchema
from labelpond.segmentation.training.contrasts import pick_scans
from labelpond.settings import changed_settings

FORMAT = "segmentation model"
VERSION = 1  # also of the features, which the trees know by their order alone
POINTS_AT_ONCE = 50_000

TAKEN_FOR = "“{}” is taken for the model's “{}”."
SEEN = "The model was trained on this scan, so its scores here are too good."


@dataclass(frozen=True)
class Model:
    method: Trained
    contrasts: tuple[str, ...]  # the main one first
    labels: tuple[int, ...]  # ascending, without the background
    trees: Mapping[str, Trees]  # "locator", "outliner" and, for several labels, "labeller"
    seen: frozenset[str]  # fingerprints of the training scans

    @property
    def label_schema(self) -> LabelSchema:
        return schema_of_values(self.labels)

    @property
    def surface_tolerance_mm(self) -> float:
        return self.method.surface_tolerance_mm

    @property
    def needs_preparation(self) -> bool:
        return self.method.needs_preparation

    def main_contrast(self, contrasts: Collection[str]) -> str:
        own = self.contrasts[0]
        return own if own in contrasts else self.method.main_contrast(contrasts)

    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        scans = case.scans
        contrast = self.main_contrast(scans)
        view = view_of(replace(case, scans=pick_scans(scans, self.contrasts)))
        maps = appearance_maps(view, seed)
        located, context = self._locate(view, maps, seed)

        def judge(name: str, points: np.ndarray) -> np.ndarray:
            progress(0.5)
            return self._judge(name, view, maps, context, points)

        outliner = partial(judge, "outliner")
        mask, chances = outline(view, outliner, context.plausible, located, self.method)
        values = np.array(self.labels, np.min_scalar_type(self.labels[-1]))
        numbers = classes_within(view, partial(judge, "labeller"), mask) if len(values) > 1 else 0
        labels = np.zeros_like(scans[contrast].data, values.dtype)
        probability = np.zeros_like(labels, np.float32)
        labels[view.box][mask], probability[view.box] = values[numbers], chances
        notes = {
            NOTHING_FOUND: not mask.any(),
            SEEN: view.fingerprint().hex() in self.seen,
            TAKEN_FOR.format(contrast, self.contrasts[0]): contrast not in self.contrasts,
        }
        fit = context.fit.report(f"{contrast} score").model_copy(update={"thresholds": []})
        said = tuple(note for note in notes if notes[note])
        confidence = expected_dice(mask, view.searched.spacing_mm)
        return Segmentation(labels, fit, said, probability, confidence)

    def _locate(self, view: WorkingCase, maps: list[Map], seed: int) -> tuple[Map, Context]:
        """The first stage's probability, and the context once the second has corrected that."""
        searched, spacing_mm = view.cover > 0, view.grid.spacing_mm
        coarse = lattice(searched, spacing_mm)
        first = self.trees["locator"].predict(features_on(coarse, for_locating(maps)))[:, 0]
        located = between_lattice(first, searched, spacing_mm)
        context = context_of(located, view.scores, searched, spacing_mm, seed)
        second, points = np.zeros_like(first), np.argwhere(coarse & context.plausible)
        answers = self._judge("outliner", view, maps, context, points)
        second[context.plausible[coarse]] = answers[:, 0]
        corrected = between_lattice(second, searched, spacing_mm)
        return located, context_of(corrected, view.scores, searched, spacing_mm, seed)

    def _judge(
        self, name: str, view: WorkingCase, maps: list[Map], context: Context, points: np.ndarray
    ) -> np.ndarray:
        answers = []
        for some in np.array_split(points, len(points) // POINTS_AT_ONCE + 1):
            features = context.features(read_at(maps, some), view.sharp_scores(some), some)
            answers.append(self.trees[name].predict(features))
        return np.concatenate(answers)

    def with_method(self, method: Method) -> "Model":
        assert isinstance(method, Trained)
        if changed_settings(self.method, method).keys() - set(ADJUSTABLE):
            raise InputError(f"A fitted model can change only {', '.join(ADJUSTABLE)}.")
        return replace(self, method=method)

    def save(self, path: Path) -> None:
        header = {
            "format": FORMAT,
            "version": VERSION,
            "method": self.method.model_dump(mode="json"),
            "contrasts": self.contrasts,
            "labels": self.labels,
            "seen": sorted(self.seen),
        }
        save_arrays(path, {name: trees.to_array() for name, trees in self.trees.items()}, header)

    @classmethod
    def load(cls, path: Path) -> "Model":
        arrays, header = load_arrays(path)
        if header.get("format") != FORMAT:
            raise InputError(f"{path.name} is not a segmentation model.")
        if header["version"] > VERSION:
            raise InputError(f"{path.name} was saved by a newer Labelpond. Upgrade to open it.")
        try:
            trees = {name: Trees.from_array(array) for name, array in arrays.items()}
        except zlib.error as error:
            raise InputError(f"{path.name} is damaged.") from error
        contrasts, labels = tuple(header["contrasts"]), tuple(header["labels"])
        return cls(Trained(**header["method"]), contrasts, labels, trees, frozenset(header["seen"]))
