"""Opening a graph in ONNX Runtime, within this process's share of the cores."""

import os
from pathlib import Path
from typing import Any

import joblib


def open_session(graph: Path | bytes) -> Any:
    # Its official builds report to Microsoft unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = _thread_count()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # On the CPU, that fused operator is several times slower than its two parts.
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


def _thread_count() -> int:
    """Return the number of threads for a session.

    The runtime ignores OMP_NUM_THREADS, and a container's share of the cores.
    """
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(limit) if limit.isdecimal() and int(limit) else joblib.cpu_count()
