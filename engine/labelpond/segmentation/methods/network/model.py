"""A network together with its description. It segments cases, and is kept as one file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit, softmax

from labelpond.arrays import Arrays, save_arrays
from labelpond.errors import InputError
from labelpond.progress import Progress, between
from labelpond.segmentation.grids import resample, with_spacing
from labelpond.segmentation.methods.base import Method, Segmentation
from labelpond.segmentation.methods.network.description import NetworkDescription
from labelpond.segmentation.methods.network.graphs import NetworkGraph, read_graph
from labelpond.segmentation.methods.network.inputs import network_input
from labelpond.segmentation.methods.network.method import OnnxNetwork
from labelpond.segmentation.methods.network.windows import sliding_windows
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.schema import LabelSchema
from labelpond.segmentation.training.contrasts import pick_scans

FORMAT = "segmentation network"
VERSION = 1


@dataclass(frozen=True, repr=False)
class NetworkModel:
    method: OnnxNetwork
    description: NetworkDescription
    graph: bytes

    needs_preparation: ClassVar[bool] = True

    @classmethod
    def read(cls, graph: Path, description: NetworkDescription) -> "NetworkModel":
        """Read a user's graph, and check that it agrees with its description."""
        model = cls(OnnxNetwork(), description, read_graph(graph))
        model._window()
        return model

    @classmethod
    def restore(cls, arrays: Arrays, header: Mapping[str, Any]) -> "NetworkModel":
        description = NetworkDescription(**header["description"])
        return cls(OnnxNetwork(**header["method"]), description, arrays["graph"].tobytes())

    def save(self, path: Path) -> None:
        header = {
            "format": FORMAT,
            "version": VERSION,
            "method": self.method.model_dump(mode="json"),
            "description": self.description.model_dump(mode="json"),
        }
        save_arrays(path, {"graph": np.frombuffer(self.graph, np.uint8)}, header)

    @property
    def label_schema(self) -> LabelSchema:
        return self.description.label_schema

    @property
    def surface_tolerance_mm(self) -> float:
        return self.method.surface_tolerance_mm

    def with_method(self, method: Method) -> "NetworkModel":
        assert isinstance(method, OnnxNetwork)
        return replace(self, method=method)

    def main_contrast(self, contrasts: Collection[str]) -> str:
        used = set(contrasts).intersection(self.description.contrasts)
        return self.method.main_contrast(used or contrasts)

    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        description, main = self.description, self.main_contrast(case.scans)
        case = replace(case, scans=pick_scans(case.scans, description.contrasts))
        channels, grid = network_input(case, main, description)
        network, overlap = _opened(self.graph), self.method.overlap
        logits = sliding_windows(
            channels, network, self._window(), overlap, between(progress, 0, 0.9)
        )
        values = np.array(
            description.output_labels, np.min_scalar_type(max(description.output_labels))
        )
        if len(logits) != len(values):
            raise InputError(
                f"The network gives {len(logits)} channels, for {len(values)} outputs."
            )
        is_softmax, scan = description.activation == "softmax", with_spacing(case.scans[main])
        chances = softmax(logits, axis=0) if is_softmax else expit(logits)
        chances = np.array([resample(replace(grid, data=each), scan).data for each in chances])
        labels, probability = (_likeliest if is_softmax else _painted)(chances, values)
        return Segmentation(labels, probability=probability.clip(0, 1))

    def _window(self) -> list[int]:
        network, wanted = _opened(self.graph), len(self.description.contrasts)
        if network.channels not in (None, wanted):
            raise InputError(f"The network takes {network.channels} scans, not {wanted} contrasts.")
        window = self.description.window or network.window
        if None in window:
            raise InputError("The network takes windows of any size, so it needs `window`.")
        if any(
            fixed not in (None, side) for fixed, side in zip(network.window, window, strict=True)
        ):
            raise InputError(f"The network takes only windows of {network.window} voxels.")
        return [side for side in window if side]


@lru_cache(maxsize=1)
def _opened(graph: bytes) -> NetworkGraph:
    return NetworkGraph(graph)


def _likeliest(chances: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each voxel's label, and its probability of not being background."""
    was_seen = chances.any(axis=0)  # the network's grid may be cropped
    return values[chances.argmax(axis=0)] * was_seen, chances[values != 0].sum(axis=0)


def _painted(chances: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each voxel's label, and its probability of not being background.

    Channels are overlapping regions. The widest is painted first, and narrower ones over it.
    """
    labels, inside = np.zeros(chances.shape[1:], values.dtype), chances > 0.5
    for channel in np.argsort(-inside.sum(axis=(1, 2, 3)), kind="stable"):
        labels[inside[channel]] = values[channel]
    return labels, chances[values != 0].max(axis=0)
