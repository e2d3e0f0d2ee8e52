"""An ONNX segmentation network of one layer, which marks what is bright."""

import json

import numpy as np
import onnx
from onnx import helper, numpy_helper

DESCRIPTION = {
    "contrasts": ["flair"],
    "spacing_mm": [2, 2, 2],
    "window": [48, 48, 48],
    "normalisation": "zscore-nonzero",
    "labels": "outline",
}


def write_threshold_network(folder, description):
    gains = np.array([-4, 4], np.float32)
    constants = {"weight": gains.reshape(2, 1, 1, 1, 1), "bias": -2 * gains}
    graph = helper.make_graph(
        [helper.make_node("Conv", ["scans", *constants], ["logits"])],
        "threshold",
        [helper.make_tensor_value_info("scans", onnx.TensorProto.FLOAT, [1, 1, "x", "y", "z"])],
        [helper.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    onnx.save(model, folder / "network.onnx")
    (folder / "network.json").write_text(json.dumps(description))
    return folder / "network.onnx"
