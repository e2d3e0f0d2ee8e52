"""The divergence between Gaussian models of two grids (Stanek, Maier and Kwasnicka, 2010)."""

import numpy as np
from pydantic import Field

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.distances.base import Distance
from labelpond.errors import InputError

MODELS_AT_ONCE = 128


class JensenShannon(Distance):
    """The mean of the two Kullback-Leibler divergences, which the paper calls Jensen-Shannon.

    A photo's model is the mean and covariance of its grid's cells.
    """

    kind = "jensen-shannon"

    regularisation: float = Field(
        1e-4,
        ge=1e-6,
        le=10,
        description="Added to each variance, so that flat photos have a model.",
    )

    def on(self, descriptor: Descriptor) -> Distance:
        if descriptor.cell_width is None:
            raise InputError(
                f"The jensen-shannon distance compares the cells of a grid, and {descriptor.kind} "
                "has none. Choose a grid or cooccurrence descriptor, or another distance."
            )
        return _BetweenGrids(regularisation=self.regularisation, cell_width=descriptor.cell_width)

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        raise TypeError("The cells' width is unknown: measure with `distance.on(descriptor)`.")

    def compare(self, queries: np.ndarray, references: np.ndarray) -> np.ndarray:
        """Return the divergences, queries by references.

        The log-determinants cancel, which leaves each photo's moments under the other's form.
        """
        swapped = np.roll(queries, queries.shape[1] // 2, axis=1)
        divergences = (swapped @ references.T).astype(np.float32)  # float64: the terms near cancel
        return np.abs(divergences, out=divergences)


class _BetweenGrids(JensenShannon):
    cell_width: int

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        grids = vectors.reshape(len(vectors), vectors.shape[1] // self.cell_width, self.cell_width)
        batches = np.split(grids, range(MODELS_AT_ONCE, len(grids), MODELS_AT_ONCE))
        return np.concatenate([self._models(batch.astype(np.float64)) for batch in batches])

    def _models(self, cells: np.ndarray) -> np.ndarray:
        """Return the means of xxᵀ, x and 1, then their factors in a quadratic form.

        That form is ((x - μ)ᵀ Σ⁻¹ (x - μ) - n) / 4.
        """
        means = np.ones(cells.shape[1]) @ cells / cells.shape[1]
        cells -= means[:, None]
        covariances = cells.mT @ cells / cells.shape[1]
        covariances += self.regularisation * np.eye(self.cell_width)
        precisions = np.linalg.inv(covariances)
        pulls = np.vecdot(precisions, means[:, None])
        i, j = np.triu_indices(self.cell_width)
        moments = [covariances[:, i, j] + means[:, i] * means[:, j], means, np.ones(len(means))]
        factors = [
            precisions[:, i, j] * np.where(i == j, 1, 2),
            -2 * pulls,
            np.vecdot(pulls, means) - self.cell_width,
        ]
        return np.hstack([np.column_stack(moments), np.column_stack(factors) / 4])
