"""DINOv2, and SigLIP's photo and text towers, built from the tensors that their authors publish."""

import math

import numpy as np
import onnx

from labelpond.annotation.pretrained.architectures import Architecture
from labelpond.annotation.pretrained.checkpoints import TOKENS
from labelpond.annotation.pretrained.graph import Affine, Block, Graph
from labelpond.annotation.pretrained.tensors import Tensors


def dinov2(tensors: Tensors, architecture: Architecture) -> onnx.ModelProto:
    """Build the graph from a photo's pixels to its class token and its patch tokens."""
    graph, tensors = Graph(architecture.photos), tensors.holding("embeddings.cls_token")
    embeddings = tensors.under("embeddings")
    projection = embeddings.affine("patch_embeddings.projection")
    positions = embeddings["position_embeddings"]
    across = architecture.side // projection.weight.shape[-1]
    patches = _patches(graph, projection, architecture)
    grid = _resampled(graph, positions[0, 1:], across, architecture.antialias)
    leading = [embeddings["cls_token"] + positions[:, :1]]
    if "register_tokens" in embeddings:
        leading.append(embeddings["register_tokens"])
    x = graph.op("Concat", *leading, graph.op("Add", patches, grid), axis=1)
    for layer in tensors.numbered("encoder.layer"):
        x = graph.block(x, _dinov2_block(layer))
    without_registers = np.r_[0, -(across**2) : 0]
    x = graph.op("Gather", x, without_registers, axis=1)
    return graph.model(_photo(architecture), graph.norm(x, tensors.affine("layernorm")))


def siglip_photos(tensors: Tensors, architecture: Architecture) -> onnx.ModelProto:
    graph, tensors = Graph(architecture.photos), tensors.holding("head.probe")
    projection = tensors.affine("embeddings.patch_embedding")
    if projection.weight.ndim == 2:  # NaFlex has a linear layer on each patch's pixels
        size = math.isqrt(projection.weight.shape[1] // 3)
        weight = projection.weight.reshape(-1, size, size, 3).transpose(0, 3, 1, 2)
        projection = Affine(weight, projection.bias)
    patches = _patches(graph, projection, architecture)
    x = graph.norm(_siglip_encoder(graph, patches, tensors), tensors.affine("post_layernorm"))
    return graph.model(_photo(architecture), _attention_pool(graph, x, tensors.under("head")))


def siglip_texts(tensors: Tensors, architecture: Architecture) -> onnx.ModelProto:
    assert architecture.texts
    graph, text = Graph(architecture.texts), tensors.under("text_model")
    words = graph.op(
        "Gather", text["embeddings.token_embedding.weight"].astype(np.float16), "input"
    )
    x = _siglip_encoder(graph, graph.op("Cast", words, to=onnx.TensorProto.FLOAT), text)
    last = graph.norm(graph.op("Gather", x, np.array(-1), axis=1), text.affine("final_layer_norm"))
    return graph.model(np.zeros((1, TOKENS), np.int64), graph.exact(last, text.affine("head")))


BUILDERS = {"dinov2": dinov2, "siglip-photos": siglip_photos, "siglip-texts": siglip_texts}


def _photo(architecture: Architecture) -> np.ndarray:
    return np.zeros((architecture.side, architecture.side, 3), np.uint8)


def _patches(graph: Graph, projection: Affine, architecture: Architecture) -> str:
    """Embed each patch of raw pixels. Their normalisation is folded into the weights."""
    size = projection.weight.shape[-1]
    across, pixels = architecture.side // size, "input"
    if architecture.side % size:  # a convolution leaves out the edge that no patch covers
        pixels = graph.op("Slice", pixels, np.array([0, 0]), np.array([across * size] * 2))
    cut = graph.op("Reshape", pixels, np.array([across, size, across, size * 3]))
    rows = graph.op("Transpose", cut, perm=[0, 2, 1, 3])
    rows = graph.op("Reshape", rows, np.array([1, across**2, -1]))
    mean, deviation = np.array([architecture.mean, architecture.deviation], np.float32)
    weight = projection.weight.transpose(0, 2, 3, 1) / deviation
    bias = projection.bias - (weight * mean).sum(axis=(1, 2, 3))
    floats = graph.op("Cast", rows, to=onnx.TensorProto.FLOAT)
    return graph.exact(floats, Affine(weight.reshape(len(weight), -1) / 255, bias))


def _resampled(graph: Graph, positions: np.ndarray, across: int, antialias: bool) -> str:
    """Give position vectors for a grid of another size. The runtime computes them on loading."""
    trained, width = math.isqrt(len(positions)), positions.shape[1]
    planes = positions.T.reshape(1, width, trained, trained)
    # With antialiasing, PyTorch uses Pillow's kernel.
    smoothing = {"antialias": 1, "cubic_coeff_a": -0.5, "exclude_outside": 1} if antialias else {}
    shape = np.array([1, width, across, across])
    resized = graph.op("Resize", planes, "", "", shape, mode="cubic", **smoothing)
    return graph.op("Transpose", graph.op("Reshape", resized, np.array([width, -1])))


def _dinov2_block(layer: Tensors) -> Block:
    gate: Affine | None
    if "mlp.weights_in" in layer:
        gate, expand = layer.affine("mlp.weights_in").split(2)
        contract = layer.affine("mlp.weights_out")
    else:
        gate, expand, contract = None, layer.affine("mlp.fc1"), layer.affine("mlp.fc2")
    return Block(
        layer.affine("norm1"),
        tuple(layer.affine(f"attention.attention.{name}") for name in ("query", "key", "value")),
        layer.affine("attention.output.dense").scaled(layer["layer_scale1.lambda1"]),
        layer.affine("norm2"),
        expand,
        contract.scaled(layer["layer_scale2.lambda1"]),
        gate,
    )


def _siglip_encoder(graph: Graph, x: str, tensors: Tensors) -> str:
    x = graph.op("Add", x, tensors["embeddings.position_embedding.weight"])
    for number, layer in enumerate(tensors.numbered("encoder.layers")):
        block = Block(
            layer.affine("layer_norm1"),
            tuple(layer.affine(f"self_attn.{name}_proj") for name in "qkv"),
            layer.affine("self_attn.out_proj"),
            layer.affine("layer_norm2"),
            layer.affine("mlp.fc1"),
            layer.affine("mlp.fc2"),
        )
        x = graph.block(x, block, two_passes=number == 0 and graph.encoder.may_have_outliers)
    return x


def _attention_pool(graph: Graph, x: str, head: Tensors) -> str:
    """Add SigLIP's attention pooling.

    The one query is a constant, so no token needs a key or a value of its own.
    """
    projections = Affine(head["attention.in_proj_weight"], head["attention.in_proj_bias"])
    query, key, value = projections.split(3)
    width = len(query.bias)
    by_head = (graph.heads(width), -1, width)
    probe = (query.weight @ head["probe"].ravel() + query.bias).reshape(by_head[0], 1, -1)
    # The keys' bias would add the same to every token's score.
    scoring = (probe @ key.weight.reshape(by_head))[:, 0] / math.sqrt(probe.shape[-1])
    shares = graph.op(
        "Softmax", graph.op("MatMul", scoring, graph.op("Transpose", x, perm=[0, 2, 1]))
    )
    means = graph.op("Reshape", graph.op("MatMul", shares, x), np.array([-1, width, 1]))
    values = graph.op("MatMul", value.weight.reshape(by_head), means)
    attended = graph.op("Add", graph.op("Reshape", values, np.array([1, 1, width])), value.bias)
    pooled = graph.exact(attended, head.affine("attention.out_proj"))
    hidden = graph.exact(graph.norm(pooled, head.affine("layernorm")), head.affine("mlp.fc1"))
    return graph.op("Add", pooled, graph.exact(graph.gelu(hidden), head.affine("mlp.fc2")))
