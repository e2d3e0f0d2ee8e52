"""Converting a checkpoint once, and running its towers."""

import os
import shutil
from functools import cache
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from safetensors import SafetensorError

from labelpond.annotation.pretrained.checkpoints import WEIGHTS, Checkpoint
from labelpond.errors import InputError
from labelpond.home import home_folder
from labelpond.progress import Progress, between, unreported

# Raise it when the graphs change, so that they are built again.
GRAPH_VERSION = 1
DOWNLOAD_SHARE = 0.9


def is_prepared(checkpoint: Checkpoint) -> bool:
    return _folder(checkpoint).exists()


def pending_downloads(checkpoint: Checkpoint) -> dict[str, int]:
    size = 0 if is_prepared(checkpoint) else checkpoint.bytes_to_download()
    return {checkpoint.repository: size} if size else {}


def prepare(checkpoint: Checkpoint, progress: Progress = unreported) -> Path:
    """The converted checkpoint's folder. Of several processes, one makes it and the rest wait."""
    folder = _folder(checkpoint)
    while not folder.exists():
        _convert_in_turn(checkpoint, folder, progress)
    return folder


def run(checkpoint: Checkpoint, tower: str, one_input: np.ndarray) -> np.ndarray:
    """Inputs go in singly, because eight-bit ranges would otherwise depend on the whole batch."""
    session = _session(prepare(checkpoint) / f"{tower}.onnx")
    return session.run(None, {"input": one_input})[0][0]


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)


def _thread_count() -> int:
    """The runtime ignores OMP_NUM_THREADS, and a container's share of the cores."""
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(limit) if limit.isdecimal() and int(limit) else joblib.cpu_count()


def _folder(checkpoint: Checkpoint) -> Path:
    return (
        home_folder() / "weights" / f"{checkpoint.name}-{checkpoint.fingerprint()}-{GRAPH_VERSION}"
    )


def _convert_in_turn(checkpoint: Checkpoint, folder: Path, progress: Progress) -> None:
    from filelock import FileLock, Timeout

    folder.parent.mkdir(exist_ok=True)
    try:
        with FileLock(folder.with_suffix(".lock"), timeout=1):
            if not folder.exists():
                _convert(checkpoint, folder, progress)
    except Timeout:
        progress(0)  # lets a waiting job be cancelled


def _convert(checkpoint: Checkpoint, folder: Path, progress: Progress) -> None:
    from labelpond.annotation.pretrained.towers import BUILDERS, Tensors

    files = checkpoint.fetch(between(progress, 0, DOWNLOAD_SHARE))
    tensors, draft = Tensors(files.pop(WEIGHTS)), folder.with_suffix(".draft")
    draft.mkdir(exist_ok=True)
    for name, path in files.items():
        shutil.copyfile(path, draft / name)
    for done, tower in enumerate(checkpoint.towers, start=1):
        try:
            (draft / f"{tower}.onnx").write_bytes(BUILDERS[tower](tensors).SerializeToString())
        except SafetensorError as error:
            raise InputError(
                f"{checkpoint.name}/{WEIGHTS} is damaged, or is not {checkpoint.repository}."
            ) from error
        between(progress, DOWNLOAD_SHARE, 1)(done / len(checkpoint.towers))
    draft.rename(folder)


@cache
def _session(path: Path) -> Any:
    # Its official builds report to Microsoft unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = _thread_count()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
