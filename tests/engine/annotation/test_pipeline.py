import pytest

from labelpond.annotation import pipeline
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.pipeline import PhotoFile, describe, fit, load_vectors, tag
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.synthetic import write_scenes
from labelpond.errors import InputError
from labelpond.files import sha256_of
from tests.engine.annotation.samples import training_of
from tests.tiny_weights import write_tiny_weights

CEDD = DESCRIPTORS["cedd"]


@pytest.fixture
def photos(tmp_path):
    write_scenes(tmp_path, count=3)
    paths = sorted(tmp_path.glob("photos/*"))
    return [PhotoFile(path.name, path, sha256_of(path)) for path in paths]


@pytest.fixture
def cache(tmp_path):
    return VectorCache(tmp_path / "vectors")


def test_no_content_is_decoded_twice(photos, cache, monkeypatch):
    decoded, decode = [], pipeline.decode_photo
    monkeypatch.setattr(pipeline, "decode_photo", lambda path: decoded.append(path) or decode(path))
    describe(photos[:2] * 2, [CEDD], cache)
    describe(photos, [CEDD], cache)
    assert decoded == [photo.path for photo in photos]


def test_an_unreadable_photo_is_named_and_the_rest_are_described(photos, cache):
    photos[1].path.write_text("not a photo")
    assert [problem.path for problem in describe(photos, [CEDD], cache)] == [photos[1].name]
    assert cache.missing([CEDD], [photo.sha256 for photo in photos]) == {photos[1].sha256}


def test_dropped_vectors_are_computed_again(photos, cache):
    before = load_vectors(photos, [CEDD], cache)[CEDD]
    cache.keep_only(set())
    assert (load_vectors(photos, [CEDD], cache)[CEDD] == before).all()


def test_a_concept_with_no_training_photo_is_dropped(make_training):
    training = make_training([[0], [1]], [[1, 0, 0], [0, 0, 1]])
    assert fit(PRESETS["patsi-cedd"], training).concepts == ("c0", "c2")


def test_training_needs_a_label(make_training):
    with pytest.raises(InputError, match="No training photo has a label"):
        fit(PRESETS["patsi-cedd"], make_training([[0], [1]], [[0], [0]]))


def test_a_model_refuses_the_vectors_of_other_weights(photos, cache, tmp_path, monkeypatch):
    monkeypatch.setenv("LABELPOND_HOME", str(tmp_path / "home"))
    vectors = load_vectors(photos, PRESETS["fast"].needs(), cache)
    model = fit(PRESETS["fast"], training_of(vectors, [[1], [0], [1]]))
    assert len(tag(model, photos, cache).scores) == 3
    monkeypatch.setenv("LABELPOND_WEIGHTS", str(write_tiny_weights(tmp_path / "other", seed=1)))
    with pytest.raises(InputError, match="other weights of facebook/dinov2-small"):
        tag(model, photos, cache)
