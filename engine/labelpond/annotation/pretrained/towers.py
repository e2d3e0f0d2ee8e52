"""DINOv2, and SigLIP's photo and text towers, built from the tensors that their authors publish."""

import math
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path

import numpy as np
import onnx
from safetensors import safe_open

from labelpond.annotation.pretrained.checkpoints import SIDE, TOKENS
from labelpond.annotation.pretrained.graph import RUNTIME, Affine, Block, Graph

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
HALF = np.full(3, 0.5, np.float32)
PHOTO = np.zeros((SIDE, SIDE, 3), np.uint8)
TEXT = np.zeros((1, TOKENS), np.int64)


class Tensors:
    """The part of a safetensors file whose names start with a prefix."""

    def __init__(self, path: Path, prefix: str = "") -> None:
        self._path, self._prefix = path, prefix

    def __getitem__(self, name: str) -> np.ndarray:
        with safe_open(self._path, "numpy") as file:
            return file.get_tensor(self._prefix + name).astype(np.float32, copy=False)

    def under(self, name: str) -> "Tensors":
        return Tensors(self._path, f"{self._prefix}{name}.")

    def affine(self, name: str) -> Affine:
        return Affine(self[f"{name}.weight"], self[f"{name}.bias"])

    def numbered(self, name: str) -> Iterator["Tensors"]:
        with safe_open(self._path, "numpy") as file:
            names = file.keys()
        parts = (self.under(f"{name}.{index}") for index in count())
        return takewhile(lambda part: any(each.startswith(part._prefix) for each in names), parts)


def dinov2(tensors: Tensors) -> onnx.ModelProto:
    """From a photo's pixels to its class token and patch tokens."""
    graph, embeddings = Graph(), tensors.under("embeddings")
    projection = embeddings.affine("patch_embeddings.projection")
    positions = embeddings["position_embeddings"]
    patches = _patches(graph, projection, IMAGENET_MEAN, IMAGENET_DEVIATION)
    grid = _resampled(graph, positions[0, 1:], SIDE // projection.weight.shape[-1])
    first = embeddings["cls_token"] + positions[:, :1]
    x = graph.op("Concat", first, graph.op("Add", patches, grid), axis=1)
    for layer in tensors.numbered("encoder.layer"):
        x = graph.block(x, _dinov2_block(layer), "Gelu")
    return graph.model(PHOTO, graph.norm(x, tensors.affine("layernorm")))


def siglip_photos(tensors: Tensors) -> onnx.ModelProto:
    graph, tensors = Graph(), tensors.under("vision_model")
    patches = _patches(graph, tensors.affine("embeddings.patch_embedding"), HALF, HALF)
    x = graph.norm(_siglip_encoder(graph, patches, tensors), tensors.affine("post_layernorm"))
    return graph.model(PHOTO, _attention_pool(graph, x, tensors.under("head")))


def siglip_texts(tensors: Tensors) -> onnx.ModelProto:
    graph, text = Graph(), tensors.under("text_model")
    words = graph.op(
        "Gather", text["embeddings.token_embedding.weight"].astype(np.float16), "input"
    )
    x = _siglip_encoder(graph, graph.op("Cast", words, to=onnx.TensorProto.FLOAT), text)
    last = graph.norm(graph.op("Gather", x, np.array(-1), axis=1), text.affine("final_layer_norm"))
    return graph.model(TEXT, graph.exact(last, text.affine("head")))


BUILDERS = {"dinov2": dinov2, "siglip-photos": siglip_photos, "siglip-texts": siglip_texts}


def _patches(graph: Graph, projection: Affine, mean: np.ndarray, deviation: np.ndarray) -> str:
    """Embeds each patch of raw pixels: their normalisation is folded into the weights."""
    size = projection.weight.shape[-1]
    across = SIDE // size
    cut = graph.op("Reshape", "input", np.array([across, size, across, size * 3]))
    rows = graph.op("Transpose", cut, perm=[0, 2, 1, 3])
    rows = graph.op("Reshape", rows, np.array([1, across**2, -1]))
    weight = projection.weight.transpose(0, 2, 3, 1) / deviation
    bias = projection.bias - (weight * mean).sum(axis=(1, 2, 3))
    pixels = graph.op("Cast", rows, to=onnx.TensorProto.FLOAT)
    return graph.exact(pixels, Affine(weight.reshape(len(weight), -1) / 255, bias))


def _resampled(graph: Graph, positions: np.ndarray, across: int) -> str:
    """Position vectors for a grid of another size. The runtime works them out once, on loading."""
    trained, width = math.isqrt(len(positions)), positions.shape[1]
    planes = positions.T.reshape(1, width, trained, trained)
    resized = graph.op("Resize", planes, "", "", np.array([1, width, across, across]), mode="cubic")
    return graph.op("Transpose", graph.op("Reshape", resized, np.array([width, -1])))


def _dinov2_block(layer: Tensors) -> Block:
    return Block(
        layer.affine("norm1"),
        tuple(layer.affine(f"attention.attention.{name}") for name in ("query", "key", "value")),
        layer.affine("attention.output.dense").scaled(layer["layer_scale1.lambda1"]),
        layer.affine("norm2"),
        layer.affine("mlp.fc1"),
        layer.affine("mlp.fc2").scaled(layer["layer_scale2.lambda1"]),
    )


def _siglip_encoder(graph: Graph, x: str, tensors: Tensors) -> str:
    x = graph.op("Add", x, tensors["embeddings.position_embedding.weight"])
    for layer in tensors.numbered("encoder.layers"):
        block = Block(
            layer.affine("layer_norm1"),
            tuple(layer.affine(f"self_attn.{name}_proj") for name in "qkv"),
            layer.affine("self_attn.out_proj"),
            layer.affine("layer_norm2"),
            layer.affine("mlp.fc1"),
            layer.affine("mlp.fc2"),
        )
        x = graph.block(x, block, "FastGelu")
    return x


def _attention_pool(graph: Graph, x: str, head: Tensors) -> str:
    weights, biases = (np.split(head[f"attention.in_proj_{n}"], 3) for n in ("weight", "bias"))
    query, key, value = map(Affine, weights, biases)
    probe = graph.exact(head["probe"], query)
    attended = graph.attend(probe, graph.linear(x, key), graph.linear(x, value), len(query.bias))
    pooled = graph.exact(attended, head.affine("attention.out_proj"))
    hidden = graph.exact(graph.norm(pooled, head.affine("layernorm")), head.affine("mlp.fc1"))
    hidden = graph.op("FastGelu", hidden, domain=RUNTIME)
    return graph.op("Add", pooled, graph.exact(hidden, head.affine("mlp.fc2")))
