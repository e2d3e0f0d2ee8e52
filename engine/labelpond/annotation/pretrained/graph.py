"""The layers of a transformer, written as an ONNX graph that takes one input at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from labelpond.annotation.pretrained.architectures import Encoder

HEAD_WIDTH = 64
RUNTIME = "com.microsoft"  # ONNX Runtime's own operators
GELU_DEPTH = 0.17  # how far below zero it dips
GELU_ZERO, CENTRED_ZERO = 16, 128  # the eight-bit level that stands for zero
LEAST_GAIN = 1e-4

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
    """Return int8 weights, inputs by outputs, and a scale for each output.

    Without VNNI, x86 adds the products of two adjacent inputs in 16 bits, and saturates. The usual
    cure gives up one bit of every weight. It is enough that no adjacent pair adds up to over 128.
    """
    pairs = weight[:, ::2] + weight[:, 1::2]
    reach = np.maximum(np.abs(weight).max(axis=1), np.abs(pairs).max(axis=1))
    scale = np.maximum(reach, np.finfo(np.float32).tiny) / 127  # rounding a pair may add one
    return np.rint(weight / scale[:, None]).astype(np.int8).T, scale


def balance(norm: Affine, layers: Sequence[Affine]) -> tuple[Affine, list[Affine]]:
    """Move half of a normalisation's gain, and all of its shift, into the layers that follow it.

    The result is the same, but a few channels with large gains no longer take up most of the
    eight bits, in either the inputs or the weights.
    """
    moved = np.sqrt(np.maximum(np.abs(norm.weight), LEAST_GAIN))
    following = [
        Affine(each.weight * moved, each.bias + each.weight @ norm.bias) for each in layers
    ]
    return Affine(norm.weight / moved, np.zeros_like(norm.bias)), following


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
        """Add a linear layer in float32."""
        return self.op("Add", self.op("MatMul", x, layer.weight.T), layer.bias)

    def linear(self, x: str, layer: Affine) -> str:
        """Add a linear layer in eight bits, with one range for all of `x`."""
        weights, scales = quantise(layer.weight)
        return self.op("DynamicQuantizeMatMul", x, weights, scales, "", layer.bias, domain=RUNTIME)

    def linear_in_two_passes(self, x: str, layer: Affine) -> str:
        """Add a linear layer in eight bits, and another on what rounding `x` has left out."""
        rounding = [f"{part}{len(self._nodes)}" for part in ("levels", "step", "zero")]
        self._nodes.append(helper.make_node("DynamicQuantizeLinear", [x], rounding))
        rest = self.op("Sub", x, self.op("DequantizeLinear", *rounding))
        unbiased = Affine(layer.weight, np.zeros_like(layer.bias))
        return self.op("Add", self.linear(x, layer), self.linear(rest, unbiased))

    def linear_by_token(self, x: str, peaks: str, zero: int, layer: Affine) -> str:
        """Add a linear layer in eight bits, with a range for each token, since a few have peaks.

        The levels above `zero` reach a token's peak, and those below it at least a GELU's dip.
        """
        steps = self.op("Div", peaks, np.array(255 - zero, np.float32))
        steps = self.op("Max", steps, np.array(GELU_DEPTH / zero, np.float32))
        flat_steps, zero_level = self.op("Reshape", steps, np.array([-1])), np.array(zero, np.uint8)
        zeros = self.op("Expand", zero_level, self.op("Shape", flat_steps))
        levels = self.op("QuantizeLinear", x, flat_steps, zeros, axis=1)
        (weights, scales), one = quantise(layer.weight), np.array(1, np.float32)
        product = self.op(
            "MatMulIntegerToFloat", levels, weights, one, scales, zero_level, domain=RUNTIME
        )
        return self.op("Add", self.op("Mul", product, steps), layer.bias)

    def norm(self, x: str, layer: Affine) -> str:
        epsilon = self.encoder.epsilon
        return self.op("LayerNormalization", x, layer.weight, layer.bias, epsilon=epsilon)

    def gelu(self, x: str) -> str:
        return self.op(self.encoder.gelu, x, domain=RUNTIME)

    def heads(self, width: int) -> int:
        return self.encoder.heads or width // HEAD_WIDTH

    def block(self, x: str, block: Block, two_passes: bool = False) -> str:
        """Add a transformer's block. With `two_passes`, its MLP reads its input more finely."""
        x = self.op("Add", x, self._attention(x, block))
        return self.op("Add", x, self._mlp(x, block, two_passes))

    def _attention(self, x: str, block: Block) -> str:
        norm, projections = balance(block.attention_norm, block.projections)
        normed, heads = self.norm(x, norm), self.heads(len(norm.bias))
        projected = [self.linear(normed, layer) for layer in projections]
        attended = self.op("MultiHeadAttention", *projected, num_heads=heads, domain=RUNTIME)
        return self.linear(attended, block.attention_out)

    def _mlp(self, x: str, block: Block, two_passes: bool) -> str:
        norm, layers = balance(block.mlp_norm, [block.expand, *filter(None, [block.gate])])
        normed = self.norm(x, norm)
        linear = self.linear_in_two_passes if two_passes else self.linear
        hidden, *gates = (linear(normed, layer) for layer in layers)
        if gates:
            hidden = self.op("Mul", hidden, self.op("Mul", *gates, self.op("Sigmoid", *gates)))
            magnitudes, zero = self.op("Abs", hidden), CENTRED_ZERO
        else:
            hidden = self.gelu(hidden)
            magnitudes, zero = hidden, GELU_ZERO
        peaks = self.op("ReduceMax", magnitudes, np.array([-1]))
        return self.linear_by_token(hidden, peaks, zero, block.contract)

    def model(self, example: np.ndarray, output: str) -> onnx.ModelProto:
        """Return the ONNX model. Its one input, "input", has the type and shape of `example`."""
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
