"""Small random checkpoints that transformers saves, against transformers' own results."""

import json

import numpy as np
import pytest
from PIL import Image

import labelpond
from labelpond.annotation import pipeline
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.picture import Picture
from labelpond.annotation.pretrained.runtime import unit
from labelpond.errors import InputError
from labelpond.files import sha256_of
from tests.tiny_weights import PIECES, vocabulary

torch, transformers = map(pytest.importorskip, ("torch", "transformers"))

COARSE = np.random.default_rng(0).integers(0, 256, (6, 6, 3), np.uint8)
PHOTO = Image.fromarray(COARSE).resize((300, 200))
SIZES = {"hidden_size": 48, "num_attention_heads": 2, "num_hidden_layers": 2}
MLP = SIZES | {"intermediate_size": 80}
DINOV2 = SIZES | {"patch_size": 28, "image_size": 336}
SIGLIP = {"text_config": MLP | {"vocab_size": PIECES, "bos_token_id": 1, "eos_token_id": 2}}
# The class that saves it, its configuration, and the side of the square that it sees.
FAMILIES = {
    "dinov2": ("Dinov2Model", DINOV2, 224),
    "swiglu": ("Dinov2Model", DINOV2 | {"use_swiglu_ffn": True}, 224),
    "classifier": ("Dinov2ForImageClassification", DINOV2, 224),
    "registers": ("Dinov2WithRegistersModel", DINOV2, 224),
    "siglip": ("SiglipModel", SIGLIP | {"vision_config": MLP | {"image_size": 100}}, 100),
    "naflex": ("Siglip2Model", SIGLIP | {"vision_config": MLP | {"num_patches": 25}}, 80),
}


@pytest.fixture(autouse=True)
def weights(tmp_path, monkeypatch):
    monkeypatch.setenv("LABELPOND_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LABELPOND_WEIGHTS", str(tmp_path))
    return tmp_path


def saved(folder, class_name, settings, **options):
    torch.manual_seed(0)
    kind = getattr(transformers, class_name)
    model = kind(kind.config_class(**settings)).eval()
    for parameter in model.parameters():  # so that no bias or token is left at zero
        parameter.data += 0.05 * torch.randn_like(parameter)
    model.to(options.pop("dtype", torch.float32)).save_pretrained(folder, **options)
    return model.float()


@torch.no_grad()
def expected_vector(model, side):
    square = np.array(PHOTO.resize((side, side), Image.Resampling.BICUBIC)) / 255
    if model.config.model_type.startswith("dinov2"):
        pixels = (square - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        output = model.base_model(torch.tensor(pixels).float().permute(2, 0, 1)[None])
        tokens = output.last_hidden_state[0].numpy()
        return unit(np.r_[unit(tokens[0]), unit(tokens[-64:].mean(axis=0))])
    if model.config.model_type == "siglip2":
        processor = transformers.Siglip2ImageProcessor(max_num_patches=25)
        inputs = processor(
            Image.fromarray((square * 255).round().astype("u1")), return_tensors="pt"
        )
    else:
        inputs = {"pixel_values": torch.tensor(2 * square - 1).float().permute(2, 0, 1)[None]}
    return unit(model.get_image_features(**inputs).pooler_output[0].numpy())


@pytest.mark.parametrize("family", FAMILIES)
def test_both_paths_agree_with_transformers(family, weights, monkeypatch):
    class_name, settings, side = FAMILIES[family]
    options = {"max_shard_size": "100KB", "dtype": torch.bfloat16}
    expected = expected_vector(saved(weights / family, class_name, settings, **options), side)
    descriptor = DESCRIPTORS[f"hf:tests/{family}"]
    for device, backend, most in (("cpu", "ONNX", 1e-3), ("torch", "PyTorch", 1e-5)):
        monkeypatch.setenv("LABELPOND_DEVICE", device)
        assert descriptor.backend().startswith(backend)
        assert descriptor.describe(Picture(np.array(PHOTO))) @ expected == pytest.approx(
            1, abs=most
        )


def test_a_text_tower_agrees_with_transformers(weights):
    model = saved(weights / "siglip", *FAMILIES["siglip"][:2])
    (weights / "siglip" / "spiece.model").write_bytes(vocabulary())
    tokenizer = transformers.SiglipTokenizer(str(weights / "siglip" / "spiece.model"))
    tokens = tokenizer(["A red fox!"], padding="max_length", max_length=64, return_tensors="pt")
    expected = unit(model.text_model(tokens["input_ids"]).pooler_output[0].detach().numpy())
    [found] = DESCRIPTORS["hf:tests/siglip"].embed_texts(["A red fox!"])
    assert found @ expected == pytest.approx(1, abs=1e-3)


def test_another_architecture_runs_through_pytorch_without_its_random_pooler(weights):
    settings = MLP | {"image_size": 32}
    model = saved(weights / "vit", "ViTForImageClassification", settings)
    (processor := transformers.ViTImageProcessor(size=32)).save_pretrained(weights / "vit")
    expected = model.vit(**processor(PHOTO, return_tensors="pt")).last_hidden_state[0, 0]
    descriptor = DESCRIPTORS["hf:tests/vit"]
    found = descriptor.describe(Picture(np.array(PHOTO)))
    np.testing.assert_allclose(found, unit(expected.detach().numpy()), atol=1e-5)
    assert not descriptor.reads_texts


def test_neither_code_nor_a_pickle_is_loaded(weights):
    folder, picture = weights / "custom", Picture(np.array(PHOTO))
    model = saved(folder, "Dinov2Model", DINOV2)
    (folder / "code.py").write_text(f"open({str(weights / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "code.Config", "AutoModel": "code.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    with pytest.raises(InputError, match="cannot load"):
        DESCRIPTORS["hf:tests/custom"].describe(picture)
    assert not (weights / "ran").exists()
    (folder / "model.safetensors").unlink()
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"has no custom/model\.safetensors"):
        DESCRIPTORS["hf:tests/custom"].describe(picture)


def test_a_model_fitted_on_one_path_tags_on_the_other(weights, scenes, monkeypatch):
    saved(weights / "small", "Dinov2Model", DINOV2)
    monkeypatch.setenv("LABELPOND_DEVICE", "torch")
    fitted = labelpond.annotate(scenes, descriptors="hf:tests/small")
    monkeypatch.setenv("LABELPOND_DEVICE", "cpu")
    monkeypatch.setenv("LABELPOND_HOME", str(weights / "elsewhere"))
    applied = labelpond.annotate(scenes, test=scenes / "test.csv", model=fitted.model)
    np.testing.assert_allclose(applied.scores, fitted.scores, atol=0.1)
    for result, backend in ((fitted, "PyTorch on cpu"), (applied, "ONNX Runtime")):
        [record] = json.loads((result.save(weights / "out") / "metrics.json").read_text())[
            "vectors"
        ]
        assert record["backend"].startswith(backend)
        assert record["sha256"] == sha256_of(weights / "small" / "model.safetensors")


def test_running_out_of_memory_shrinks_the_batch(weights, scenes, monkeypatch):
    saved(weights / "small", "Dinov2Model", DINOV2)
    monkeypatch.setenv("LABELPOND_DEVICE", "torch")
    descriptor, batches = DESCRIPTORS["hf:tests/small"], []
    photos = [pipeline.PhotoFile(p.name, p, sha256_of(p)) for p in sorted(scenes.rglob("*.jpg"))]
    roomy = pipeline.load_vectors(photos[:20], [descriptor], VectorCache(weights / "roomy"))
    forward = transformers.Dinov2Model.forward

    def cramped_forward(model, pixels):
        batches.append(len(pixels))
        if len(pixels) > 6:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return forward(model, pixels)

    monkeypatch.setattr(transformers.Dinov2Model, "forward", cramped_forward)
    cramped = pipeline.load_vectors(photos[:20], [descriptor], VectorCache(weights / "cramped"))
    assert batches == [20, 10, 5, 5, 5, 5]
    np.testing.assert_allclose(cramped[descriptor], roomy[descriptor], atol=1e-5)


@pytest.mark.parametrize("gain", [1, 1e5])
def test_half_precision_gives_the_same_vector_even_where_it_overflows(gain, weights, monkeypatch):
    model = saved(weights / "half", "Dinov2Model", DINOV2)
    model.encoder.layer[0].mlp.fc2.weight.data *= gain
    model.save_pretrained(weights / "half")
    monkeypatch.setenv("LABELPOND_DEVICE", "torch")
    descriptor = DESCRIPTORS["hf:tests/half"]
    descriptor._torch_network().model.half()  # as on a GPU
    found = descriptor.describe(Picture(np.array(PHOTO)))
    assert found @ expected_vector(model, 224) == pytest.approx(1, abs=1e-3)
