"""A fitted model: it segments cases, and is kept as one safetensors file."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labelpond.arrays import format_of, load_arrays, save_arrays
from labelpond.errors import InputError
from labelpond.progress import Progress
from labelpond.segmentation.confidence import assess
from labelpond.segmentation.known_schemas import schema_of_values
from labelpond.segmentation.methods.base import Method, Segmentation
from labelpond.segmentation.methods.trained.method import ADJUSTABLE, Trained
from labelpond.segmentation.methods.trained.prediction import CasePrediction
from labelpond.segmentation.methods.trained.traits import UNLIKE, traits_of, unlike
from labelpond.segmentation.methods.trained.trees import Trees
from labelpond.segmentation.methods.trained.view import view_of
from labelpond.segmentation.methods.tumour.method import NOTHING_FOUND
from labelpond.segmentation.outcome import Flag
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.schema import LabelSchema
from labelpond.segmentation.training.contrasts import pick_scans
from labelpond.settings import changed_settings

FORMAT = "segmentation model"
VERSION = 2  # also of the features, which the trees know by their order alone

TAKEN_FOR = "“{}” is taken for the model's “{}”."
SEEN = "The model was trained on this scan, so its scores here are too good."


@dataclass(frozen=True)
class TrainedModel:
    method: Trained
    contrasts: tuple[str, ...]  # the main one first
    labels: tuple[int, ...]  # ascending, without the background
    trees: Mapping[str, Trees]  # "locator", "outliner" and, for several labels, "labeller"
    seen: frozenset[str]  # fingerprints of the training scans
    trait_ranges: Sequence[Sequence[float]]  # each trait's lowest and highest value in training
    reads_parts: bool  # whether the labeller knows `glioma`'s maps, rather than the context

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
        contrast = self.main_contrast(case.scans)
        case = replace(case, scans=pick_scans(case.scans, self.contrasts))
        view = view_of(case if self._has_seen_skulls() else _stripped(case))
        progress(0.2)
        prediction = CasePrediction(view, self.trees, seed, progress)
        mask, chances = prediction.outline(self.method)
        values = np.array(self.labels, np.min_scalar_type(self.labels[-1]))
        labels = np.zeros_like(case.scans[contrast].data, values.dtype)
        probability = np.zeros_like(labels, np.float32)
        probability[view.box] = chances
        if mask.any():
            numbers = prediction.classes(mask, self.reads_parts) if len(values) > 1 else 0
            labels[view.box][mask] = values[numbers]
        judged = assess(replace(view.searched, data=chances), mask, view.searched.data)
        differences = unlike(traits_of(view), self.trait_ranges)
        notes = {
            NOTHING_FOUND: not mask.any(),
            SEEN: view.fingerprint().hex() in self.seen,
            TAKEN_FOR.format(contrast, self.contrasts[0]): contrast not in self.contrasts,
            UNLIKE.format(", and ".join(differences)): bool(differences),
        }
        fit = prediction.context.fit.report(f"{contrast} score")
        return Segmentation(
            labels,
            fit.model_copy(update={"thresholds": []}),
            tuple(note for note, applies in notes.items() if applies),
            probability,
            judged.confidence,
            (*judged.flags, Flag.UNLIKE_TRAINING) if differences else judged.flags,
        )

    def _has_seen_skulls(self) -> bool:
        """A model that recorded no traits may have."""
        return not self.trait_ranges or max(self.trait_ranges[0]) > 0

    def with_method(self, method: Method) -> "TrainedModel":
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
            "trait_ranges": self.trait_ranges,
            "reads_parts": self.reads_parts,
        }
        save_arrays(path, {name: trees.to_array() for name, trees in self.trees.items()}, header)

    @classmethod
    def load(cls, path: Path) -> "TrainedModel":
        if format_of(path) != FORMAT:
            raise InputError(f"{path.name} is not a segmentation model.")
        arrays, header = load_arrays(path, VERSION)
        try:
            trees = {name: Trees.from_array(array) for name, array in arrays.items()}
        except zlib.error as error:
            raise InputError(f"{path.name} is damaged.") from error
        return cls(
            Trained(**header["method"]),
            tuple(header["contrasts"]),
            tuple(header["labels"]),
            trees,
            frozenset(header["seen"]),
            header.get("trait_ranges", ()),  # version 1 has neither of these
            header.get("reads_parts", False),
        )


def _stripped(case: PreparedCase) -> PreparedCase:
    scans = {
        contrast: replace(scan, data=scan.data * case.brain_on(contrast))
        for contrast, scan in case.scans.items()
        if contrast in case.with_skull
    }
    return replace(case, scans={**case.scans, **scans}, with_skull=frozenset())
