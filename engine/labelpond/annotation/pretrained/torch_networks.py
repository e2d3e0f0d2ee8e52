"""Running a network's photo tower with PyTorch, in batches. This needs `labelpond[torch]`."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from labelpond.annotation.pretrained.architectures import Architecture
from labelpond.errors import InputError

LARGEST_BATCH = 64
# Only local safetensors are read, and no code that comes with a model is run.
SAFELY: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


class TorchNetwork:
    """A network of a built-in family gives the same outputs as its graph, and takes uint8 squares.

    Any other takes what its own processor makes of a photo, and gives its pooled features.
    """

    def __init__(self, folder: Path, architecture: Architecture | None, device: str) -> None:
        self.architecture, self.device, self.batch_size = architecture, device, LARGEST_BATCH
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            model, report = transformers.AutoModel.from_pretrained(
                folder, use_safetensors=True, output_loading_info=True, **SAFELY
            )
            if architecture is None:
                self.processor = transformers.AutoImageProcessor.from_pretrained(folder, **SAFELY)
        except (ImportError, OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"transformers cannot load it as a photo model. {reason}") from error
        # transformers fills absent layers with random numbers. A classifier often has no pooler.
        absent = set(report["missing_keys"])
        self.has_pooler = not any("pooler" in name for name in absent)
        if lacking := sorted(name for name in absent if "pooler" not in name):
            raise InputError(f"The weights lack {lacking[0]}, which the network needs.")
        self.model = getattr(model, "vision_model", model) if architecture else model
        self.model.eval().to(device, torch.float32 if device == "cpu" else torch.float16)

    def preprocess(self, rgb: np.ndarray) -> np.ndarray:
        if self.architecture:
            return self.architecture.square(rgb)
        return self.processor(Image.fromarray(rgb), return_tensors="pt")["pixel_values"][0].numpy()

    def run(self, inputs: np.ndarray) -> np.ndarray:
        """Return float32 outputs, one row per input. The batch shrinks until it fits in memory."""
        outputs, done = [], 0
        while done < len(inputs):
            try:
                outputs.append(self._run_batch(inputs[done : done + self.batch_size]))
                done += len(outputs[-1])
            except RuntimeError as error:
                if "out of memory" not in str(error):  # Apple's backend has no class for it
                    raise
                self.batch_size = min(self.batch_size, len(inputs) - done) // 2
                if not self.batch_size:
                    self.batch_size = 1
                    raise InputError("The GPU has too little free memory for one photo.") from error
        return np.concatenate(outputs)

    @torch.inference_mode()
    def _run_batch(self, inputs: np.ndarray) -> np.ndarray:
        pixels = torch.from_numpy(inputs).to(self.device)
        features = self._family_features(pixels) if self.architecture else self._features(pixels)
        if not features.isfinite().all() and self.model.dtype == torch.float16:
            self.model.float()  # some networks overflow half precision
            return self._run_batch(inputs)
        return features.float().cpu().numpy()

    def _family_features(self, squares: torch.Tensor) -> torch.Tensor:
        assert self.architecture
        mean = torch.tensor(self.architecture.mean, device=self.device)
        deviation = torch.tensor(self.architecture.deviation, device=self.device)
        pixels = ((squares / 255 - mean) / deviation).to(self.model.dtype)
        if self.model.config.model_type.startswith("siglip2"):
            return self.model(*_as_patches(pixels, self.model.config.patch_size)).pooler_output
        output = self.model(pixels.permute(0, 3, 1, 2))
        if self.architecture.family == "siglip":
            return output.pooler_output
        tokens, registers = output.last_hidden_state, self._registers()
        return torch.stack([tokens[:, 0], tokens[:, 1 + registers :].mean(dim=1)], dim=1)

    def _registers(self) -> int:
        return getattr(self.model.config, "num_register_tokens", 0)

    def _features(self, pixels: torch.Tensor) -> torch.Tensor:
        forward = getattr(self.model, "get_image_features", self.model)
        output = forward(pixel_values=pixels.to(self.model.dtype))
        if self.has_pooler and (pooled := output.get("pooler_output")) is not None:
            return pooled.flatten(1)
        hidden = output.last_hidden_state  # tokens by width, or channels by rows by columns
        if hidden.ndim == 4:
            return hidden.mean(dim=(2, 3))
        has_class_token = hasattr(getattr(self.model, "embeddings", None), "cls_token")
        return hidden[:, 0] if has_class_token else hidden.mean(dim=1)


def _as_patches(pixels: torch.Tensor, size: int) -> tuple[torch.Tensor, ...]:
    """Return NaFlex's inputs: rows of patches, a mask of the real ones, and their grid's shape."""
    count, across = len(pixels), pixels.shape[1] // size
    patches = pixels.reshape(count, across, size, across, size * 3).transpose(2, 3)
    mask = torch.ones(count, across**2, dtype=torch.int32, device=pixels.device)
    return patches.reshape(count, across**2, -1), mask, torch.full((count, 2), across)
