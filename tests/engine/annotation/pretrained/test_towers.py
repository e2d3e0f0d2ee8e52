"""The graphs against the same networks written out in NumPy, in float64."""

import numpy as np
import pytest
from PIL import Image
from scipy.special import erf, softmax

from labelpond.annotation.descriptors.picture import Picture
from labelpond.annotation.descriptors.pretrained import Dinov2, Siglip
from labelpond.annotation.pretrained import LOGIT_BIAS, LOGIT_SCALE, embed_texts
from labelpond.annotation.pretrained.checkpoints import SIGLIP, VOCABULARY, WEIGHTS
from labelpond.annotation.pretrained.graph import quantise
from labelpond.annotation.pretrained.runtime import prepare, unit
from labelpond.annotation.pretrained.tensors import Tensors
from labelpond.annotation.pretrained.texts import tokenise
from labelpond.annotation.reading import decode_photo
from tests.tiny_weights import dinov2_tensors, siglip_tensors

COARSE = np.random.default_rng(0).integers(0, 256, (6, 6, 3), np.uint8)
PIXELS = np.array(Image.fromarray(COARSE).resize((224, 224)))


class Network:
    def __init__(self, tensors):
        self.tensors = tensors

    def linear(self, name, x):
        return x @ self.tensors[f"{name}.weight"].T + self.tensors[f"{name}.bias"]

    def norm(self, name, x):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)
        return x * self.tensors[f"{name}.weight"] + self.tensors[f"{name}.bias"]

    def patches(self, name, pixels):
        weight = self.tensors[f"{name}.weight"]
        size = weight.shape[-1]
        cut = pixels.reshape(224 // size, size, 224 // size, size, 3)
        embedded = np.einsum("aybxc,ocyx->abo", cut, weight) + self.tensors[f"{name}.bias"]
        return embedded.reshape(-1, len(weight))

    def mlp(self, name, x):
        x = self.linear(f"{name}.mlp.fc1", x)
        return self.linear(f"{name}.mlp.fc2", x * (1 + erf(x / 2**0.5)) / 2)

    def siglip_encoder(self, tower, x):
        name = f"{tower}.encoder.layers.0"
        x = x + self.tensors[f"{tower}.embeddings.position_embedding.weight"]
        normed = self.norm(f"{name}.layer_norm1", x)
        attended = attend(*(self.linear(f"{name}.self_attn.{n}_proj", normed) for n in "qkv"))
        x = x + self.linear(f"{name}.self_attn.out_proj", attended)
        return x + self.mlp(name, self.norm(f"{name}.layer_norm2", x))


def attend(query, key, value):
    return softmax(query @ key.T / 8, axis=1) @ value


def test_dinov2_follows_its_definition():
    net = Network(tensors := dinov2_tensors())
    pixels = (PIXELS / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    x = np.r_[
        tensors["embeddings.cls_token"][0],
        net.patches("embeddings.patch_embeddings.projection", pixels),
    ]
    x += tensors["embeddings.position_embeddings"][0]
    for name in ("encoder.layer.0", "encoder.layer.1"):
        normed, parts = net.norm(f"{name}.norm1", x), ("query", "key", "value")
        attended = attend(*(net.linear(f"{name}.attention.attention.{n}", normed) for n in parts))
        attended = net.linear(f"{name}.attention.output.dense", attended)
        x += attended * tensors[f"{name}.layer_scale1.lambda1"]
        x += net.mlp(name, net.norm(f"{name}.norm2", x)) * tensors[f"{name}.layer_scale2.lambda1"]
    x = net.norm("layernorm", x)
    expected = unit(np.r_[unit(x[0]), unit(x[1:].mean(axis=0))])
    assert Dinov2().describe(Picture(PIXELS)) @ expected == pytest.approx(1, abs=1e-3)


def test_siglips_photo_tower_follows_its_definition():
    net, head = Network(tensors := siglip_tensors()), "vision_model.head"
    x = net.patches("vision_model.embeddings.patch_embedding", PIXELS / 127.5 - 1)
    x = net.norm("vision_model.post_layernorm", net.siglip_encoder("vision_model", x))
    weights, biases = (
        np.split(tensors[f"{head}.attention.in_proj_{n}"], 3) for n in ("weight", "bias")
    )
    inputs = zip((tensors[f"{head}.probe"][0], x, x), weights, biases, strict=True)
    x = net.linear(f"{head}.attention.out_proj", attend(*(x @ w.T + b for x, w, b in inputs)))
    expected = unit((x + net.mlp(head, net.norm(f"{head}.layernorm", x)))[0])
    assert Siglip().describe(Picture(PIXELS)) @ expected == pytest.approx(1, abs=1e-3)


def test_siglips_text_tower_follows_its_definition():
    net, tokens = Network(siglip_tensors()), tokenise("a red fox", prepare(SIGLIP) / VOCABULARY)
    x = net.siglip_encoder(
        "text_model", net.tensors["text_model.embeddings.token_embedding.weight"][tokens]
    )
    expected = unit(net.linear("text_model.head", net.norm("text_model.final_layer_norm", x[-1])))
    plain, shouted, other, _ = embed_texts(["a red fox", " A  RED fox!", "dog", "long " * 99])
    assert plain @ expected == pytest.approx(1, abs=1e-3)
    assert np.array_equal(plain, shouted)
    assert not np.array_equal(plain, other)


def test_no_pair_of_weights_can_overflow_sixteen_bits():
    weight = np.random.default_rng(0).uniform(-1, 1, (50, 200)).astype(np.float32)
    weight[0], weight[1] = 1, 0
    whole, scales = quantise(weight)
    for sign in (1, -1):
        worst = (sign * whole.astype(int)).clip(0).reshape(100, 2, 50).sum(axis=1) * 255
        assert worst.max() < 2**15
    assert (np.abs(whole * scales - weight.T) <= scales * 0.501).all()


def test_the_published_weights_match_photos_to_words(real_data, monkeypatch):
    monkeypatch.delenv("LABELPOND_WEIGHTS")
    rows = (real_data / "corel5k/train.csv").read_text().splitlines()
    names = [
        row.split(",")[0] for word in ("tiger", "jet") for row in [r for r in rows if word in r][:2]
    ]
    files = [next((real_data / "corel5k").rglob(name.rpartition("/")[2])) for name in names]
    pictures = [Picture(decode_photo(file)) for file in files]
    texts = embed_texts(["a photo of a tiger", "a photo of a jet"])
    assert [(texts @ Siglip().describe(each)).argmax() for each in pictures] == [0, 0, 1, 1]
    vectors = np.array([Dinov2().describe(each) for each in pictures])
    assert (vectors @ vectors.T - np.eye(4)).argmax(axis=1).tolist() == [1, 0, 3, 2]
    published = Tensors.of([SIGLIP.fetch()[WEIGHTS]])
    assert np.exp(published["logit_scale"][0]) == pytest.approx(LOGIT_SCALE, abs=1e-3)
    assert published["logit_bias"][0] == pytest.approx(LOGIT_BIAS, abs=1e-3)
