"""Choosing where networks run."""

import ctypes
import os
import platform
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

from labelpond.errors import InputError

DEVICE_SETTING = "LABELPOND_DEVICE"


def torch_device() -> str | None:
    """Name the PyTorch device that runs every network, or None for the eight-bit graphs."""
    chosen = os.environ.get(DEVICE_SETTING, "").strip().lower() or "auto"
    if chosen == "auto":
        return _detected_gpu()
    if chosen.partition(":")[0] not in ("cpu", "torch", "cuda", "mps"):
        raise InputError(f"{DEVICE_SETTING} may be auto, cpu, torch, cuda or mps, not {chosen!r}.")
    return {"cpu": None, "torch": "cpu"}.get(chosen, chosen)


def has_torch() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


@cache
def _detected_gpu() -> str | None:
    if not (_may_have_gpu() and has_torch()):
        return None
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else None


def _may_have_gpu() -> bool:
    """Tell whether the machine has CUDA's driver or Apple silicon.

    Importing PyTorch takes seconds, which a machine with no GPU driver should not pay.
    """
    with suppress(OSError):
        return bool(ctypes.CDLL("libcuda.so.1"))
    return (platform.system(), platform.machine()) == ("Darwin", "arm64")
