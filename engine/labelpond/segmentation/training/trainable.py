"""The simple way to write a method that learns: three functions on named arrays."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from labelpond.arrays import Arrays, load_arrays, prefixed, save_arrays, within
from labelpond.errors import InputError
from labelpond.progress import Progress
from labelpond.segmentation.known_schemas import schema_of_values
from labelpond.segmentation.methods.base import Method, Segmentation
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.schema import LabelSchema
from labelpond.segmentation.training.contrasts import pick_scans
from labelpond.segmentation.training.learner import Learner
from labelpond.settings import changed_settings

FORMAT = "segmentation arrays"
VERSION = 1


class TrainableMethod(Learner):
    """Labelpond does the cross-validation, and saves and loads the fitted arrays.

    A case has only the chosen contrasts. The first is the main one, on whose grid masks lie.
    """

    @abstractmethod
    def examples(self, case: PreparedCase, labels: np.ndarray, seed: int) -> Arrays:
        """Return what fitting needs of one case and its mask."""

    @abstractmethod
    def fit(self, examples: Sequence[Arrays], seed: int, progress: Progress) -> Arrays:
        """Return all that `apply` needs."""

    @abstractmethod
    def apply(self, fitted: Arrays, case: PreparedCase, seed: int) -> Segmentation: ...

    def save_examples(self, case: PreparedCase, labels: np.ndarray, seed: int, path: Path) -> None:
        own = prefixed("own", self.examples(case, labels, seed))
        save_arrays(path, own | {"values": np.unique(labels[labels != 0])})

    def fit_model(
        self,
        examples: Sequence[Path],
        contrasts: tuple[str, ...],
        labels: tuple[int, ...],
        seed: int,
        progress: Progress,
    ) -> "ArrayModel":
        loaded = [within("own", load_arrays(path)[0]) for path in examples]
        return ArrayModel(self, contrasts, labels, self.fit(loaded, seed, progress))


@dataclass(frozen=True)
class ArrayModel:
    method: TrainableMethod
    contrasts: tuple[str, ...]  # the main one first
    labels: tuple[int, ...]
    fitted: Arrays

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
        chosen = replace(case, scans=pick_scans(case.scans, self.contrasts))
        return self.method.apply(self.fitted, chosen, seed)

    def with_method(self, method: Method) -> "ArrayModel":
        if changed_settings(self.method, method).keys() - {"surface_tolerance_mm"}:
            raise InputError("A fitted model can change only surface_tolerance_mm.")
        assert isinstance(method, TrainableMethod)
        return replace(self, method=method)

    def save(self, path: Path) -> None:
        header = {"format": FORMAT, "version": VERSION, "method": PRESETS.dump(self.method)}
        save_arrays(
            path, self.fitted, header | {"contrasts": self.contrasts, "labels": self.labels}
        )

    @classmethod
    def restore(cls, arrays: Arrays, header: Mapping[str, Any]) -> "ArrayModel":
        method = PRESETS.parse(header["method"])
        assert isinstance(method, TrainableMethod)
        return cls(method, tuple(header["contrasts"]), tuple(header["labels"]), arrays)
