"""Reading a user's ONNX file, and running it on one window."""

from pathlib import Path

import numpy as np

from labelpond.errors import InputError
from labelpond.onnx_sessions import open_session

INPUT_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}


def read_graph(path: Path) -> bytes:
    """Return the graph with any weights from files beside it, so that it needs no other file."""
    import onnx

    try:
        return onnx.load(path).SerializeToString()
    except Exception as error:  # protobuf and onnx share no narrower class
        raise InputError(f"{path.name} is not a whole ONNX network. {_first_line(error)}") from None


class NetworkGraph:
    def __init__(self, graph: bytes) -> None:
        try:
            self._session = open_session(graph)
        except Exception as error:  # nor do ONNX Runtime's errors
            raise InputError(
                f"ONNX Runtime cannot load the network. {_first_line(error)}"
            ) from None
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or len(inputs[0].shape) != 5 or inputs[0].type not in INPUT_TYPES:
            raise InputError("The network must take one array of floats: batch, channels, 3 axes.")
        self._input = inputs[0]
        # A size that the graph leaves open is a name or None.
        sizes = [size if isinstance(size, int) else None for size in self._input.shape]
        self.channels, self.window = sizes[1], sizes[2:]

    def __call__(self, window: np.ndarray) -> np.ndarray:
        """Run the network on one window.

        Both arrays are channels by x, y and z. Of several outputs, the first is used.
        """
        batch = np.ascontiguousarray(window[None], INPUT_TYPES[self._input.type])
        try:
            outputs = self._session.run(None, {self._input.name: batch})[0][0]
        except Exception as error:
            raise InputError(f"The network failed on a window. {_first_line(error)}") from None
        if outputs.shape[1:] != window.shape[1:] or not np.isfinite(outputs).all():
            raise InputError("The network must give finite numbers for each voxel of its window.")
        return outputs


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300]
