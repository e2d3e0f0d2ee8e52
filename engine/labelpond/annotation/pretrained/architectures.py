"""What a checkpoint's configuration says about its network and about the pixels that it takes."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from labelpond.annotation.pretrained.checkpoints import CONFIG
from labelpond.errors import InputError

PROCESSOR = "preprocessor_config.json"
VOCABULARIES = ("spiece.model", "tokenizer.model")  # SigLIP's, and SigLIP 2's
# transformers' names for the forms of GELU, and ONNX Runtime's.
GELUS = {"gelu": "Gelu", "gelu_pytorch_tanh": "FastGelu", "gelu_new": "FastGelu"}
FAMILIES = {
    "dinov2": "dinov2",
    "dinov2_with_registers": "dinov2",
    "siglip": "siglip",
    "siglip2": "siglip",
    "siglip_vision_model": "siglip",
    "siglip2_vision_model": "siglip",
}


@dataclass(frozen=True)
class Encoder:
    """These are the settings of a transformer that its tensors' shapes do not show."""

    gelu: str
    heads: int | None = None  # None for as many as have 64 values each
    epsilon: float = 1e-6
    # Whether the first MLP's input may be too uneven for eight bits, as SigLIP 2's is.
    may_have_outliers: bool = False


@dataclass(frozen=True)
class Architecture:
    family: str  # "dinov2" or "siglip"
    photos: Encoder
    texts: Encoder | None
    mean: tuple[float, ...]  # of red, green and blue, on a scale of 0 to 1
    deviation: tuple[float, ...]
    side: int = 224  # of the square that the network sees, in pixels
    resampling: int = Image.Resampling.BICUBIC
    antialias: bool = False  # whether position vectors are smoothed as their grid shrinks

    def square(self, rgb: np.ndarray) -> np.ndarray:
        """Squeeze the whole photo, since a crop of its centre would lose what is at its edges."""
        return np.asarray(Image.fromarray(rgb).resize((self.side, self.side), self.resampling))


BUILT_IN = {
    "dinov2": Architecture(
        "dinov2", Encoder("Gelu"), None, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
    ),
    "siglip": Architecture(
        "siglip", Encoder("FastGelu"), Encoder("FastGelu"), (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)
    ),
}


@cache
def read_architecture(folder: Path) -> Architecture | None:
    """Read a model's folder. The result is None if the built-in graphs cannot run the model."""
    config, processor = _read_json(folder / CONFIG), _read_json(folder / PROCESSOR)
    family, vision = FAMILIES.get(config.get("model_type", "")), config.get("vision_config", config)
    if not family or not vision.get("vision_use_head", True):
        return None
    usual = BUILT_IN[family]
    if (photos := _encoder(vision, usual.photos)) is None:
        return None
    has_texts = "text_config" in config and any((folder / name).exists() for name in VOCABULARIES)
    return replace(
        usual,
        photos=photos,
        texts=_encoder(config["text_config"], usual.photos) if has_texts else None,
        mean=tuple(processor.get("image_mean", usual.mean)),
        deviation=tuple(processor.get("image_std", usual.deviation)),
        side=_side(config["model_type"], vision),
        resampling=processor.get("resample", usual.resampling),
        antialias=config["model_type"] == "dinov2_with_registers",
    )


def _encoder(config: Mapping[str, Any], usual: Encoder) -> Encoder | None:
    """Read an encoder's settings, or return None if its activation is not supported.

    A configuration leaves out the values that are transformers' defaults.
    """
    gelu = GELUS.get(config["hidden_act"]) if "hidden_act" in config else usual.gelu
    if gelu is None:
        return None
    heads, epsilon = config.get("num_attention_heads", 12), config.get("layer_norm_eps", 1e-6)
    return Encoder(gelu, heads, epsilon, may_have_outliers=True)


def _side(model_type: str, vision: Mapping[str, Any]) -> int:
    if model_type.startswith("dinov2"):
        return 224  # as its authors evaluate it; the configuration has its last training size
    if model_type.startswith("siglip2"):  # NaFlex, at the size that its positions were learned for
        return math.isqrt(vision.get("num_patches", 256)) * vision.get("patch_size", 16)
    return vision.get("image_size", 224)


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise InputError(f"The model's {path.name} is not JSON.") from error
