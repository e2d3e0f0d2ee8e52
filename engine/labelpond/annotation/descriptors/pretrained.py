"""Descriptors from pretrained networks. Both give unit vectors in float32."""

from typing import ClassVar

import numpy as np
from PIL import Image

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.picture import Picture
from labelpond.annotation.pretrained import runtime
from labelpond.annotation.pretrained.checkpoints import DINOV2, SIDE, SIGLIP, Checkpoint
from labelpond.annotation.pretrained.runtime import unit


class Pretrained(Descriptor):
    checkpoint: ClassVar[Checkpoint]

    def pending_downloads(self) -> dict[str, int]:
        return runtime.pending_downloads(self.checkpoint)

    @property
    def cache_key(self) -> str:
        return f"{self.kind}-{self.version}-{self.checkpoint.fingerprint()}"


class Dinov2(Pretrained):
    """DINOv2-small (Oquab et al., 2023): its class token beside its mean patch token."""

    kind = "dinov2"
    checkpoint = DINOV2

    def describe(self, picture: Picture) -> np.ndarray:
        tokens = runtime.run(DINOV2, "dinov2", _square(picture))
        return unit(np.concatenate([unit(tokens[0]), unit(tokens[1:].mean(axis=0))]))


class Siglip(Pretrained):
    """SigLIP B/16 (Zhai et al., 2023), which puts photos and texts in one space."""

    kind = "siglip"
    checkpoint = SIGLIP

    def describe(self, picture: Picture) -> np.ndarray:
        return unit(runtime.run(SIGLIP, "siglip-photos", _square(picture))[0])


def _square(picture: Picture) -> np.ndarray:
    """The whole photo: a crop of its centre would lose the things at its edges."""
    return np.asarray(Image.fromarray(picture.rgb).resize((SIDE, SIDE), Image.Resampling.BICUBIC))
