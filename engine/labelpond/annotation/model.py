"""A fitted annotator, and its file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from labelpond.annotation.annotators.base import Annotator, Fit
from labelpond.annotation.blocks import blocks
from labelpond.annotation.descriptors.base import Vectors
from labelpond.annotation.digests import to_hashes
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.suspects import Suspects
from labelpond.arrays import format_of, load_arrays, prefixed, save_arrays, within
from labelpond.errors import InputError

FORMAT = "annotation-model"
VERSION = 1


@dataclass(frozen=True)
class Model:
    annotator: Annotator
    fit: Fit
    digests: np.ndarray  # of the training photos, in the order that galleries count them

    @property
    def concepts(self) -> tuple[str, ...]:
        return self.fit.concepts

    @property
    def paths(self) -> dict[str, str]:
        """Return each nested concept's path, such as `animal|cat` for `cat`."""
        return self.fit.details.get("paths", {})

    @cached_property
    def hashes(self) -> tuple[str, ...]:
        return to_hashes(self.digests)

    def predict(self, vectors: Vectors) -> Prediction:
        """Predict in batches, since an annotator holds a dozen values for each score."""
        batches = blocks(max(map(len, vectors.values()), default=0), len(self.concepts))
        parts = ({each: array[rows] for each, array in vectors.items()} for rows in batches)
        return Prediction.concatenate([self.annotator.predict(self.fit, part) for part in parts])

    def save(self, path: Path) -> None:
        suspects = {} if self.fit.suspects is None else vars(self.fit.suspects)
        arrays = prefixed("fit", self.fit.arrays) | prefixed("suspects", suspects)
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
        if format_of(path) != FORMAT:
            raise InputError(f"{path.name} is not a photo annotation model.")
        arrays, header = load_arrays(path, VERSION)
        annotator = PRESETS.parse(header["annotator"])
        _check_descriptors(path, annotator, header["descriptor_versions"])
        suspects = within("suspects", arrays)
        fit = Fit(
            tuple(header["concepts"]),
            within("fit", arrays),
            header["tuned"],
            header["validation"],
            _upgraded(header["details"]),
            Suspects(**suspects) if suspects else None,
        )
        return cls(annotator, fit, arrays["digests"])


def _upgraded(details: dict[str, Any]) -> dict[str, Any]:
    """Rename the key under which releases up to 0.2.0 recorded supplied vectors' length."""
    return (
        details | {"widths": {"own": details["own_width"]}} if "own_width" in details else details
    )


def _descriptor_versions(annotator: Annotator) -> dict[str, int]:
    return {descriptor.kind: descriptor.version for descriptor in annotator.needs()}


def _check_descriptors(path: Path, annotator: Annotator, saved: dict[str, int]) -> None:
    """Refuse a model whose descriptors have changed, since its scores would be silently wrong."""
    for kind, version in _descriptor_versions(annotator).items():
        if saved[kind] != version:
            remedy = "Upgrade Labelpond" if saved[kind] > version else "Fit the model again"
            raise InputError(
                f"{path.name} was fitted on version {saved[kind]} of the {kind} descriptor, "
                f"and this Labelpond computes version {version}. {remedy}."
            )
