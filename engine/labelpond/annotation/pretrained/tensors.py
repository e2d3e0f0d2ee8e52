"""Reading a checkpoint's tensors by name, one at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count, takewhile
from pathlib import Path

import ml_dtypes  # noqa: F401  (importing it gives NumPy the type bfloat16)
import numpy as np
from safetensors import safe_open

from labelpond.annotation.pretrained.graph import Affine


@dataclass(frozen=True)
class Tensors:
    """This is the part of a checkpoint whose names start with a prefix."""

    files: Mapping[str, Path]  # the shard that holds each tensor
    prefix: str = ""

    @classmethod
    def of(cls, shards: Iterable[Path]) -> "Tensors":
        files: dict[str, Path] = {}
        for shard in shards:
            with safe_open(shard, "numpy") as file:
                files |= dict.fromkeys(file.keys(), shard)
        return cls(files)

    def __contains__(self, name: str) -> bool:
        """Tell whether there is a tensor, or a module, of this name."""
        return any(f"{each}.".startswith(f"{self.prefix}{name}.") for each in self.files)

    def __getitem__(self, name: str) -> np.ndarray:
        with safe_open(self.files[self.prefix + name], "numpy") as file:
            return file.get_tensor(self.prefix + name).astype(np.float32, copy=False)

    def under(self, name: str) -> "Tensors":
        return replace(self, prefix=f"{self.prefix}{name}.")

    def holding(self, name: str) -> "Tensors":
        """Find the module that has this tensor. A classifier keeps its backbone under a prefix."""
        prefixes = (each.removesuffix(name) for each in self.files if each.endswith(name))
        return replace(self, prefix=next(prefixes, ""))

    def affine(self, name: str) -> Affine:
        weight = self[f"{name}.weight"]
        has_bias = f"{name}.bias" in self
        return Affine(weight, self[f"{name}.bias"] if has_bias else np.zeros(len(weight), "f4"))

    def numbered(self, name: str) -> Iterator["Tensors"]:
        names = (f"{name}.{index}" for index in count())
        return map(self.under, takewhile(self.__contains__, names))
