import io

import numpy as np
from PIL import Image, ImageEnhance
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score

from labelpond.annotation.duplicates import MOST_BITS_APART, fingerprint, group_duplicates
from labelpond.annotation.insights import Insights
from labelpond.annotation.labels import Labels


def recompressed(image, quality):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return Image.open(file)


def test_copies_join_their_original_and_no_other(scenes):
    originals = [Image.open(path).convert("RGB") for path in sorted(scenes.rglob("*.jpg"))]
    edits = (
        lambda image: image,
        lambda image: recompressed(image, 50),
        lambda image: recompressed(image.reduce(2), 85),
        lambda image: ImageEnhance.Brightness(image).enhance(0.92),
    )
    groups = group_duplicates([fingerprint(edit(each)) for edit in edits for each in originals])
    groups = groups.reshape(len(edits), -1)
    assert len(set(groups[0])) == len(originals)
    assert (np.isin(groups, groups[0]) == (groups == groups[0])).all()
    # A bare gradient has only noise to hash, so a lossy copy of one can be missed.
    assert (groups == groups[0]).mean(axis=1).min() >= 0.95


def test_plain_photos_of_different_colours_are_not_duplicates():
    colours = ["red", "blue", "white", "black", "red"]
    groups = group_duplicates([fingerprint(Image.new("RGB", (1, 9), each)) for each in colours])
    assert len(set(groups)) == 4
    assert groups[0] == groups[4]


def test_the_search_finds_what_comparing_every_pair_finds():
    random = np.random.default_rng(0)
    bits = random.integers(0, 2, (150, 256), np.uint8).repeat(2, axis=0)
    for row in bits[::2]:
        row[random.choice(64, 7, replace=False)] ^= 1
        row[64 + random.choice(192, random.integers(30, 45), replace=False)] ^= 1
    prints = [np.packbits(row).tobytes() + bytes(12) for row in bits]
    count, expected = connected_components((bits[:, None] != bits).sum(axis=2) <= MOST_BITS_APART)
    assert 150 < count < 300
    assert adjusted_rand_score(expected, group_duplicates(prints)) == 1
    assert np.array_equal(group_duplicates(prints[::-1])[::-1], group_duplicates(prints))


def test_insights_of_a_set_worked_by_hand():
    tags = np.array([[1, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0], [1, 0, 0]], bool)
    labels = Labels.from_tags(("a", "b", "c"), tags, np.array([1, 2, 2, 1, 0, 1], np.uint8))
    one, two, three = (np.random.default_rng(seed).bytes(44) for seed in range(3))
    found = Insights.of(labels, list("ppqrrs"), [one, one, one, two, two, three])
    assert found.counts.tolist() == [[0, 0, 0], [2, 1, 1], [2, 1, 0]]
    assert found.together.tolist() == [[4, 2, 0], [2, 2, 0], [0, 0, 1]]
    assert (found.companions[:2].tolist(), found.shared.tolist()) == ([1, 0], [2, 2, 0])
    assert [found.group(index).tolist() for index in (0, 1)] == [[0, 1, 2], [3, 4]]
    assert found.exact.tolist() == [False, True]
    assert found.leaked.tolist() == [2, 0]
    assert found.disputed.tolist() == [True, False]
