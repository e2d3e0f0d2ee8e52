"""Random weights in the publishers' layout, small enough to stand in for the real ones."""

import io

import numpy as np
from safetensors.numpy import save_file
from sentencepiece import SentencePieceTrainer

from labelpond.annotation.pretrained.checkpoints import DINOV2, SIGLIP, TOKENS, VOCABULARY, WEIGHTS

WIDTH = 64
PIECES = 40


class RandomTensors(dict):
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def add(self, name, *shape, mean=0, spread=0.1):
        self[name] = self.random.normal(mean, spread, shape).astype(np.float32)

    def linear(self, name, outputs=WIDTH, inputs=(WIDTH,)):
        self.add(f"{name}.weight", outputs, *inputs, spread=np.prod(inputs) ** -0.5)
        self.add(f"{name}.bias", outputs)

    def norm(self, name):
        self.add(f"{name}.weight", WIDTH, mean=1)
        self.add(f"{name}.bias", WIDTH)

    def layer(self, name, norms, linears):
        for each in norms:
            self.norm(f"{name}.{each}")
        for each in linears:
            self.linear(f"{name}.{each}")
        self.linear(f"{name}.mlp.fc1", 2 * WIDTH)
        self.linear(f"{name}.mlp.fc2", WIDTH, (2 * WIDTH,))


def dinov2_tensors(seed=0):
    tensors = RandomTensors(seed)
    tensors.add("embeddings.cls_token", 1, 1, WIDTH)
    tensors.add("embeddings.position_embeddings", 1, 1 + 8 * 8, WIDTH)
    tensors.linear("embeddings.patch_embeddings.projection", WIDTH, (3, 28, 28))
    attention = ("attention.query", "attention.key", "attention.value", "output.dense")
    for name in ("encoder.layer.0", "encoder.layer.1"):
        tensors.layer(name, ("norm1", "norm2"), [f"attention.{each}" for each in attention])
        tensors.add(f"{name}.layer_scale1.lambda1", WIDTH, mean=0.5)
        tensors.add(f"{name}.layer_scale2.lambda1", WIDTH, mean=0.5)
    tensors.norm("layernorm")
    return tensors


def siglip_tensors(seed=0):
    tensors = RandomTensors(seed)
    attention = [f"self_attn.{name}_proj" for name in ("q", "k", "v", "out")]
    for tower, positions in (("vision_model", 7 * 7), ("text_model", TOKENS)):
        tensors.add(f"{tower}.embeddings.position_embedding.weight", positions, WIDTH)
        tensors.layer(f"{tower}.encoder.layers.0", ("layer_norm1", "layer_norm2"), attention)
    tensors.linear("vision_model.embeddings.patch_embedding", WIDTH, (3, 32, 32))
    tensors.norm("vision_model.post_layernorm")
    tensors.layer("vision_model.head", ["layernorm"], ["attention.out_proj"])
    tensors.add("vision_model.head.probe", 1, 1, WIDTH)
    tensors.add("vision_model.head.attention.in_proj_weight", 3 * WIDTH, WIDTH)
    tensors.add("vision_model.head.attention.in_proj_bias", 3 * WIDTH)
    tensors.add("text_model.embeddings.token_embedding.weight", PIECES, WIDTH, spread=1)
    tensors.norm("text_model.final_layer_norm")
    tensors.linear("text_model.head")
    return tensors


def vocabulary():
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(["the quick brown fox jumps over a lazy dog 0123456789"]),
        model_writer=model,
        model_type="char",
        vocab_size=PIECES,
        minloglevel=2,
    )
    return model.getvalue()


def write_tiny_weights(folder, seed=0):
    """What LABELPOND_WEIGHTS names."""
    for checkpoint, tensors in ((DINOV2, dinov2_tensors(seed)), (SIGLIP, siglip_tensors(seed))):
        (folder / checkpoint.name).mkdir(parents=True)
        save_file(dict(tensors), folder / checkpoint.name / WEIGHTS)
    (folder / SIGLIP.name / VOCABULARY).write_bytes(vocabulary())
    return folder
