"""A fitted annotator, and its file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from labelpond.annotation.annotators.base import Annotator, Fit
from labelpond.annotation.descriptors.base import Vectors
from labelpond.annotation.digests import to_hashes
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.presets import PRESETS
from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError

FORMAT = "annotation-model"
VERSION = 1
FIT_PREFIX = "fit."


@dataclass(frozen=True)
class Model:
    annotator: Annotator
    fit: Fit
    digests: np.ndarray  # of the training photos, in the order that galleries count them

    @property
    def concepts(self) -> tuple[str, ...]:
        return self.fit.concepts

    @cached_property
    def hashes(self) -> tuple[str, ...]:
        return to_hashes(self.digests)

    def predict(self, vectors: Vectors) -> Prediction:
        return self.annotator.predict(self.fit, vectors)

    def save(self, path: Path) -> None:
        arrays = {FIT_PREFIX + name: array for name, array in self.fit.arrays.items()}
        header = {
            "format": FORMAT,
            "version": VERSION,
            "annotator": PRESETS.dump(self.annotator),
            "descriptor_versions": _descriptor_versions(self.annotator),
            "concepts": self.concepts,
            "tuned": self.fit.tuned,
            "validation": self.fit.validation,
            "details": self.fit.details,
        }
        save_arrays(path, {"digests": self.digests, **arrays}, header)

    @classmethod
    def load(cls, path: Path) -> "Model":
        arrays, header = load_arrays(path)
        if header.get("format") != FORMAT:
            raise InputError(f"{path.name} is not a photo annotation model.")
        if header["version"] > VERSION:
            raise InputError(f"{path.name} was saved by a newer Labelpond. Upgrade to open it.")
        digests = arrays.pop("digests")
        fit = Fit(
            tuple(header["concepts"]),
            {name.removeprefix(FIT_PREFIX): array for name, array in arrays.items()},
            header["tuned"],
            header["validation"],
            header["details"],
        )
        return cls(PRESETS.parse(header["annotator"]), fit, digests)


def _descriptor_versions(annotator: Annotator) -> dict[str, int]:
    """Recorded so that a later release can tell which definition the stored vectors follow."""
    return {descriptor.kind: descriptor.version for descriptor in annotator.needs()}
