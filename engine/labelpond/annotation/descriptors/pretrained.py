"""Descriptors from pretrained networks. All give unit vectors in float32."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from labelpond import devices
from labelpond.annotation import pretrained
from labelpond.annotation.descriptors.base import OTHER_WEIGHTS, Descriptor
from labelpond.annotation.descriptors.picture import Picture
from labelpond.annotation.pretrained import runtime
from labelpond.annotation.pretrained.checkpoints import CONFIG, DINOV2, SIGLIP, Checkpoint
from labelpond.annotation.pretrained.runtime import unit
from labelpond.errors import InputError
from labelpond.progress import Progress, unreported
from labelpond.settings import override

if TYPE_CHECKING:
    from labelpond.annotation.pretrained.torch_networks import TorchNetwork

_loading = Lock()


class Pretrained(Descriptor):
    cost = 8
    runs_on_gpu = True

    @property
    @abstractmethod
    def checkpoint(self) -> Checkpoint: ...

    @property
    def cache_key(self) -> str:
        return f"{self.kind}-{self.version}-{self.checkpoint.fingerprint()}"

    def weights(self) -> dict[str, str]:
        if (release := self.checkpoint.release()) is None:
            return {}
        return {
            "model": self.checkpoint.repository,
            "revision": release.revision,
            "sha256": release.sha256,
        }

    def check_weights(self, details: Mapping[str, Any]) -> None:
        super().check_weights(details)
        sampled = details.get("networks", {}).get(self.checkpoint.name)  # from release 0.2.0
        if sampled and sampled != self.checkpoint.sampled_fingerprint():
            raise InputError(OTHER_WEIGHTS.format(self.checkpoint.repository))

    def pending_downloads(self) -> dict[str, int]:
        return runtime.pending_downloads(self.checkpoint)

    def is_ready(self) -> bool:
        return runtime.is_prepared(self.checkpoint)

    def get_ready(self, progress: Progress) -> None:
        runtime.prepare(self.checkpoint, progress)
        if self._device():
            self._torch_files(progress)

    def backend(self) -> str:
        if device := self._device():
            return f"PyTorch on {device}, in {'float32' if device == 'cpu' else 'half precision'}"
        return "ONNX Runtime on the CPU, in eight bits"

    def describe(self, picture: Picture) -> np.ndarray:
        if self._device():
            return self.finish([self.begin(picture)])[0]
        architecture = runtime.architecture_of(self.checkpoint)
        assert architecture
        tower = runtime.PHOTO_TOWERS[architecture.family]
        return _pooled(runtime.run(self.checkpoint, tower, architecture.square(picture.rgb)))

    def begin(self, picture: Picture) -> np.ndarray:
        network = self._torch_network()
        return network.preprocess(picture.rgb) if network else self.describe(picture)

    def finish(self, begun: Sequence[np.ndarray]) -> np.ndarray:
        if network := self._torch_network():
            return np.array([_pooled(np.atleast_2d(row)) for row in network.run(np.array(begun))])
        return np.array(begun)

    @property
    def reads_texts(self) -> bool:
        architecture = runtime.architecture_of(self.checkpoint)
        return bool(architecture and architecture.texts)

    def embed_texts(self, texts: Sequence[str], progress: Progress = unreported) -> np.ndarray:
        if not self.reads_texts:
            return super().embed_texts(texts, progress)
        return pretrained.embed_texts(texts, progress, self.checkpoint)

    def _device(self) -> str | None:
        """Name PyTorch's device, or return None if the eight-bit graph runs the network."""
        device = devices.torch_device()
        if device is None and runtime.architecture_of(self.checkpoint) is None:
            device = "cpu"
        if device and not devices.has_torch():
            raise InputError(
                f"Running {self.checkpoint.repository} here needs PyTorch. "
                "Install Labelpond with its extra `torch`."
            )
        return device

    def _torch_network(self) -> "TorchNetwork | None":
        if device := self._device():
            with _loading:  # the threads that decode photos all ask at once
                return _loaded(self, self.checkpoint.fingerprint(), device)
        return None

    def _torch_files(self, progress: Progress = unreported) -> dict[str, Path]:
        return self.checkpoint.fetch(progress, also=[CONFIG])


class Dinov2(Pretrained):
    """DINOv2-small (Oquab et al., 2023): its class token beside its mean patch token."""

    kind = "dinov2"

    @property
    def checkpoint(self) -> Checkpoint:
        return DINOV2


class Siglip(Pretrained):
    """SigLIP B/16 (Zhai et al., 2023), which puts photos and texts in one space."""

    kind = "siglip"

    @property
    def checkpoint(self) -> Checkpoint:
        return SIGLIP


class HubModel(Pretrained):
    """Any photo model on the Hugging Face hub, named as `hf:OWNER/NAME`."""

    kind = "hf"

    name: str = Field(
        DINOV2.repository,
        pattern=r"^\w[\w.-]*/\w[\w.-]*(@\w[\w./-]*)?$",
        max_length=250,
        description="The model on the Hugging Face hub: OWNER/NAME, or OWNER/NAME@REVISION.",
    )

    @classmethod
    def named(cls, name: str) -> "HubModel":
        try:
            return override(cls(), {"name": name})
        except InputError:
            raise InputError(f"Name a model as hf:OWNER/NAME, not hf:{name}.") from None

    @property
    def checkpoint(self) -> Checkpoint:
        return _hub_checkpoint(self.name)

    def hub_models(self) -> set[str]:
        return {self.name}


@cache
def _hub_checkpoint(name: str) -> Checkpoint:
    repository, _, revision = name.partition("@")
    return Checkpoint(repository, revision or "main")


@cache
def _loaded(descriptor: Pretrained, fingerprint: str, device: str) -> "TorchNetwork":
    from labelpond.annotation.pretrained.torch_networks import TorchNetwork

    folder = descriptor._torch_files()[CONFIG].parent
    return TorchNetwork(folder, runtime.architecture_of(descriptor.checkpoint), device)


def _pooled(tokens: np.ndarray) -> np.ndarray:
    """Pool a network's tokens into one unit vector.

    A single token is the vector. Of several, the first goes beside the mean of the rest.
    """
    if len(tokens) == 1:
        return unit(tokens[0])
    return unit(np.concatenate([unit(tokens[0]), unit(tokens[1:].mean(axis=0))]))
