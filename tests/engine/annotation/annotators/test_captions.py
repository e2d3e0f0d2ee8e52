import numpy as np
import pytest

from labelpond.annotation import pretrained
from labelpond.annotation.annotators.captions import embed_concepts
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.pretrained.texts import embed_texts
from labelpond.annotation.reading import read_collection
from labelpond.annotation.run import annotate
from labelpond.annotation.synthetic import write_scenes
from labelpond.progress import unreported

SIGLIP = DESCRIPTORS["siglip"]
NAMES = ["tiger", "polar_bear", "polar bear"]


@pytest.fixture
def embedded(monkeypatch):
    seen = []

    def watched(texts, *rest):
        seen.extend(texts)
        return embed_texts(texts, *rest)

    monkeypatch.setattr(pretrained, "embed_texts", watched)
    return seen


def test_only_new_names_are_embedded(tmp_path, embedded):
    embed_concepts(NAMES, SIGLIP, unreported, VectorCache(tmp_path))
    cached = embed_concepts(["jet", *NAMES], SIGLIP, unreported, VectorCache(tmp_path))
    assert embedded == ["a photo of tiger.", "a photo of polar bear.", "a photo of jet."]
    assert np.array_equal(cached, embed_concepts(["jet", *NAMES], SIGLIP, unreported))


def test_names_are_not_stored_and_pruning_drops_their_vectors(tmp_path):
    embed_concepts(NAMES, SIGLIP, unreported, cache := VectorCache(tmp_path))
    [pack] = tmp_path.glob("*/*")
    assert b"tiger" not in pack.read_bytes() + bytes(pack)
    cache.keep_only({"0" * 64})
    assert not list(tmp_path.glob("*/*"))


def test_pruning_in_the_middle_loses_only_time(tmp_path):
    class Pruned(VectorCache):
        def load(self, descriptors, hashes):
            self.keep_only(set())
            return super().load(descriptors, hashes)

    vectors = embed_concepts(NAMES, SIGLIP, unreported, Pruned(tmp_path))
    assert np.array_equal(vectors, embed_concepts(NAMES, SIGLIP, unreported))


def test_a_second_run_embeds_no_name(tmp_path, embedded):
    write_scenes(tmp_path / "scenes", 16)
    collection, cache = read_collection(tmp_path / "scenes"), VectorCache(tmp_path / "cache")
    for _ in range(2):
        model = annotate(collection, PRESETS["best"], cache=cache).model
        assert len(embedded) == len(model.concepts)
