"""What every descriptor provides."""

import hashlib
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from labelpond.annotation.descriptors.picture import Picture
from labelpond.errors import InputError
from labelpond.parameters import Component
from labelpond.progress import Progress, unreported

OTHER_WEIGHTS = (
    "The model was fitted with other weights of {}. "
    "Set LABELPOND_WEIGHTS to a folder that holds them, or fit the model again."
)


class Descriptor(Component):
    """A descriptor turns a photo into a vector. Only `kind` and `describe` must be defined."""

    # Raise it when the vectors change, so that cached ones are not reused.
    version: ClassVar[int] = 1
    cost: ClassVar[int] = 1  # its rough time for a photo, where a colour histogram's is 1
    is_computed: ClassVar[bool] = True  # False if the user supplies the vectors
    runs_on_gpu: ClassVar[bool] = False

    @abstractmethod
    def describe(self, picture: Picture) -> np.ndarray:
        """Return a finite vector whose length and type depend on the parameters alone."""

    def begin(self, picture: Picture) -> np.ndarray:
        """Do the part of `describe` that needs the photo. It may run in several threads."""
        return self.describe(picture)

    def finish(self, begun: Sequence[np.ndarray]) -> np.ndarray:
        """Turn a batch of results of `begin` into vectors, one per row."""
        return np.array(begun)

    def is_ready(self) -> bool:
        return True

    def get_ready(self, progress: Progress) -> None:
        """Do any slow work that comes before the first photo, such as fetching weights."""

    def backend(self) -> str:
        """Say what computes the vectors here, if that can differ between machines."""
        return ""

    def weights(self) -> dict[str, str]:
        """Identify the weights behind the vectors, if any, by `model`, `revision` and `sha256`."""
        return {}

    def check_weights(self, details: Mapping[str, Any]) -> None:
        """Refuse a fit made with other weights, whose vectors would give no error but nonsense."""
        now = self.weights()
        then = [each for each in details.get("weights", ()) if each["model"] == now.get("model")]
        if then and now["sha256"] not in [each["sha256"] for each in then]:
            revision = f" (revision {then[0]['revision']})" if then[0]["revision"] else ""
            raise InputError(OTHER_WEIGHTS.format(now["model"] + revision))

    @property
    def reads_texts(self) -> bool:
        """Tell whether `embed_texts` works."""
        return False

    def embed_texts(self, texts: Sequence[str], progress: Progress = unreported) -> np.ndarray:
        """Return unit vectors in the same space as the photos', one row per text."""
        raise InputError("This descriptor cannot read texts. Choose one of the SigLIP family.")

    @property
    def cell_width(self) -> int | None:
        """Return the number of values per cell, if the vector lists a grid's cells in turn."""
        return None

    @property
    def cache_key(self) -> str:
        digest = hashlib.sha256(self.model_dump_json().encode()).hexdigest()
        return f"{self.kind}-{self.version}-{digest[:12]}"


# For each descriptor, one row per photo.
Vectors = Mapping[Descriptor, np.ndarray]
