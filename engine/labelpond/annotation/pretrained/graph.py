"""The layers of a transformer, written as an ONNX graph that takes one input at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from labelpond.annotation.pretrained.architectures import Encoder

HEAD_WIDTH = 64
RUNTIME = "com.microsoft"  # ONNX Runtime's own operators
GELU_DEPTH = np.array(0.17, np.float32)  # how far below zero it dips

# A tensor of the graph, by name, or a constant.
Value = str | np.ndarray


@dataclass(frozen=True)
class Affine:
    """A linear layer (the weight is outputs by inputs), or a normalisation's gain and shift."""

    weight: np.ndarray
    bias: np.ndarray

    def scaled(self, gain: np.ndarray) -> "Affine":
        return Affine(self.weight * gain[:, None], self.bias * gain)

    def split(self, parts: int) -> list["Affine"]:
        return list(map(Affine, np.split(self.weight, parts), np.split(self.bias, parts)))


@dataclass(frozen=True)
class Block:
    attention_norm: Affine
    projections: tuple[Affine, ...]  # query, key and value
    attention_out: Affine
    mlp_norm: Affine
    expand: Affine
    contract: Affine
    gate: Affine | None = None  # in a SwiGLU, which takes the place of the GELU


def quantise(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """int8 weights, inputs by outputs, and a scale for each output.

    Without VNNI, x86 adds the products of two adjacent inputs in 16 bits, and saturates. The usual
    cure gives up one bit of every weight. It is enough that no adjacent pair adds up to over 128.
    """
    pairs = weight[:, ::2] + weight[:, 1::2]
    reach = np.maximum(np.abs(weight).max(axis=1), np.abs(pairs).max(axis=1))
    scale = np.maximum(reach, np.finfo(np.float32).tiny) / 127  # rounding a pair may add one
    return np.rint(weight / scale[:, None]).astype(np.int8).T, scale


class Graph:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        output = f"{kind}{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def exact(self, x: Value, layer: Affine) -> str:
        """A linear layer in float32."""
        return self.op("Add", self.op("MatMul", x, layer.weight.T), layer.bias)

    def linear(self, x: str, layer: Affine) -> str:
        """In eight bits, with one range for all of `x`."""
        weights, scales = quantise(layer.weight)
        return self.op("DynamicQuantizeMatMul", x, weights, scales, "", layer.bias, domain=RUNTIME)

    def linear_by_token(self, x: str, magnitudes: str, layer: Affine) -> str:
        """In eight bits, with a range for each token: a few have peaks that drown the rest."""
        peaks = self.op("Max", self.op("ReduceMax", magnitudes, np.array([-1])), GELU_DEPTH)
        levelled = self.op("Div", x, peaks)
        product = self.op(
            "DynamicQuantizeMatMul", levelled, *quantise(layer.weight), domain=RUNTIME
        )
        return self.op("Add", self.op("Mul", product, peaks), layer.bias)

    def norm(self, x: str, layer: Affine) -> str:
        epsilon = self.encoder.epsilon
        return self.op("LayerNormalization", x, layer.weight, layer.bias, epsilon=epsilon)

    def gelu(self, x: str) -> str:
        return self.op(self.encoder.gelu, x, domain=RUNTIME)

    def attend(self, query: str, key: str, value: str, width: int) -> str:
        heads = self.encoder.heads or width // HEAD_WIDTH
        return self.op("MultiHeadAttention", query, key, value, num_heads=heads, domain=RUNTIME)

    def block(self, x: str, block: Block) -> str:
        normed = self.norm(x, block.attention_norm)
        query, key, value = (self.linear(normed, layer) for layer in block.projections)
        attended = self.attend(query, key, value, len(block.attention_out.bias))
        x = self.op("Add", x, self.linear(attended, block.attention_out))
        return self.op("Add", x, self.mlp(self.norm(x, block.mlp_norm), block))

    def mlp(self, x: str, block: Block) -> str:
        hidden = self.linear(x, block.expand)
        if block.gate is None:
            hidden = self.gelu(hidden)
            return self.linear_by_token(hidden, hidden, block.contract)
        gate = self.linear(x, block.gate)
        hidden = self.op("Mul", hidden, self.op("Mul", gate, self.op("Sigmoid", gate)))
        return self.linear_by_token(hidden, self.op("Abs", hidden), block.contract)

    def model(self, example: np.ndarray, output: str) -> onnx.ModelProto:
        """Its one input is named "input", and has the type and shape of `example`."""
        kind = helper.np_dtype_to_tensor_dtype(example.dtype)
        inputs = [helper.make_tensor_value_info("input", kind, example.shape)]
        outputs = [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "tower", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
