"""Gradient-boosted trees. LightGBM is imported on use, since it takes a second."""

import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from labelpond.progress import Progress

if TYPE_CHECKING:
    from lightgbm import Booster

# Patients are few and their voxels alike, so small, randomised trees carry over best.
SETTINGS = {
    "num_leaves": 24,
    "min_data_in_leaf": 50,
    "feature_fraction": 0.25,
    "extra_trees": True,
    "lambda_l2": 10,
    "max_bin": 63,
    "bin_construct_sample_cnt": 20_000,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Rows:
    features: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    @classmethod
    def joined(cls, parts: list["Rows"]) -> "Rows":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*(np.concatenate(column, dtype=np.float32) for column in columns))


@dataclass(frozen=True)
class Trees:
    booster: "Booster"

    @classmethod
    def fit(
        cls, rows: Rows, rounds: int, rate: float, seed: int, progress: Progress, classes: int = 0
    ) -> "Trees":
        """Targets are shares from 0 to 1 or, given `classes`, their numbers."""
        import lightgbm

        goal = {"objective": "multiclass", "num_class": classes} if classes else {}
        booster = lightgbm.train(
            {"objective": "cross_entropy", "learning_rate": rate, "seed": seed} | SETTINGS | goal,
            lightgbm.Dataset(
                rows.features, rows.targets, weight=rows.weights / rows.weights.mean()
            ),
            rounds,
            callbacks=[lambda state: progress((state.iteration + 1) / rounds)],
        )
        return cls(booster)

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Rows by classes, or by one share."""
        shares = np.asarray(self.booster.predict(features) if len(features) else [], np.float32)
        return shares.reshape(len(features), self.booster.num_model_per_iteration())

    def to_array(self) -> np.ndarray:
        """LightGBM's text format, compressed. The checksum keeps damage from its parser."""
        return np.frombuffer(zlib.compress(self.booster.model_to_string().encode()), np.uint8)

    @classmethod
    def from_array(cls, array: np.ndarray) -> "Trees":
        import lightgbm

        return cls(lightgbm.Booster(model_str=zlib.decompress(array.tobytes()).decode()))
