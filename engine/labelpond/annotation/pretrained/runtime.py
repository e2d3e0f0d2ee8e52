"""Converting a checkpoint once, and running its eight-bit towers."""

import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError

from labelpond.annotation.pretrained.architectures import BUILT_IN, Architecture, read_architecture
from labelpond.annotation.pretrained.checkpoints import Checkpoint
from labelpond.errors import InputError
from labelpond.home import home_folder
from labelpond.onnx_sessions import open_session
from labelpond.progress import Progress, between, unreported

# Raise it when the graphs' results change by more than rounding, so that they are built again.
GRAPH_VERSION = 1
DOWNLOAD_SHARE = 0.9
PHOTO_TOWERS = {"dinov2": "dinov2", "siglip": "siglip-photos"}
TEXT_TOWER = "siglip-texts"


def is_prepared(checkpoint: Checkpoint) -> bool:
    return _folder(checkpoint).exists()


def pending_downloads(checkpoint: Checkpoint) -> dict[str, int]:
    return {} if is_prepared(checkpoint) else checkpoint.pending_download()


def prepare(checkpoint: Checkpoint, progress: Progress = unreported) -> Path:
    """Return the converted checkpoint's folder. Of several processes, one makes it."""
    while not (folder := _folder(checkpoint)).exists():
        _convert_in_turn(checkpoint, progress)
    return folder


def architecture_of(checkpoint: Checkpoint) -> Architecture | None:
    """Return the network's architecture, or None if only PyTorch can run it."""
    return BUILT_IN.get(checkpoint.family) or read_architecture(prepare(checkpoint))


def run(checkpoint: Checkpoint, tower: str, one_input: np.ndarray) -> np.ndarray:
    """Return a tower's output for one input.

    Inputs go in singly, because eight-bit ranges would otherwise depend on the whole batch.
    """
    session = _session(prepare(checkpoint) / f"{tower}.onnx")
    return session.run(None, {"input": one_input})[0][0]


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)


def _folder(checkpoint: Checkpoint) -> Path:
    name = f"{checkpoint.name}-{checkpoint.fingerprint()}-{GRAPH_VERSION}"
    # The same weights are run as their configuration says, or as the built-in ones always were.
    return home_folder() / "weights" / (name if checkpoint.family else f"hf-{name}")


def _convert_in_turn(checkpoint: Checkpoint, progress: Progress) -> None:
    from filelock import FileLock, Timeout

    lock = home_folder() / "weights" / f"{checkpoint.name}.lock"
    lock.parent.mkdir(exist_ok=True)
    try:
        with FileLock(lock, timeout=1):
            if not is_prepared(checkpoint):
                files = checkpoint.fetch(between(progress, 0, DOWNLOAD_SHARE))
                _convert(checkpoint, files, between(progress, DOWNLOAD_SHARE, 1))
    except Timeout:
        progress(0)  # lets a waiting job be cancelled


def _convert(checkpoint: Checkpoint, files: Mapping[str, Path], progress: Progress) -> None:
    from labelpond.annotation.pretrained.tensors import Tensors
    from labelpond.annotation.pretrained.towers import BUILDERS

    folder = _folder(checkpoint)
    draft = folder.with_name(f"{folder.name}.draft")
    draft.mkdir(exist_ok=True)
    shards = [path for name, path in files.items() if name.endswith(".safetensors")]
    for name, path in files.items():
        if path not in shards:
            shutil.copyfile(path, draft / name)
    if architecture := BUILT_IN.get(checkpoint.family) or read_architecture(draft):
        towers = [PHOTO_TOWERS[architecture.family], *([TEXT_TOWER] if architecture.texts else [])]
        for done, tower in enumerate(towers, start=1):
            try:
                graph = BUILDERS[tower](Tensors.of(shards), architecture)
            except (SafetensorError, KeyError) as error:
                raise InputError(
                    f"{checkpoint.name}/{shards[0].name} is damaged, "
                    f"or is not {checkpoint.repository}."
                ) from error
            (draft / f"{tower}.onnx").write_bytes(graph.SerializeToString())
            progress(done / len(towers))
    draft.rename(folder)


@cache
def _session(path: Path) -> Any:
    return open_session(path)
