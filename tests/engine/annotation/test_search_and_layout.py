import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, trustworthiness
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.neighbors import KNeighborsClassifier

from labelpond.annotation import layout, search
from labelpond.annotation.search import VectorSearch, quantised
from labelpond.annotation.tsne import tsne
from labelpond.progress import unreported


def blobs(count, width, groups, spread):
    rng = np.random.default_rng(0)
    members = rng.integers(groups, size=count)
    vectors = rng.normal(size=(groups, width))[members] + spread * rng.normal(size=(count, width))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32), members


@pytest.mark.parametrize("has_codes", [False, True])
def test_search_finds_the_nearest_that_are_allowed(has_codes, monkeypatch):
    monkeypatch.setattr(search, "LARGEST_GATHERED", 300)
    monkeypatch.setattr(search, "FEWEST_CANDIDATES", 300)
    vectors, members = blobs(4000, 384, 5, 1)
    finder, recalls = VectorSearch(vectors, quantised(vectors) if has_codes else None), []
    for query, own in zip(vectors[:8], members, strict=False):
        ranked = np.argsort(-vectors @ query)
        for allowed in (members >= 0, members == (own + 1) % 5, np.arange(4000) < 7):
            rows, cosines = finder.nearest(query, 20, allowed)
            recalls.append(np.isin(ranked[allowed[ranked]][:20], rows).mean())
            assert allowed[rows].all()
            assert (np.diff(cosines) <= 0).all()
            assert cosines == pytest.approx(vectors[rows] @ query, abs=1e-6)
    assert np.reshape(recalls, (8, 3)).mean(axis=0).min() >= (0.95 if has_codes else 1)


def test_a_layout_keeps_groups_together_beyond_its_landmarks(monkeypatch):
    monkeypatch.setattr(layout, "LANDMARKS", 100)
    vectors, members = blobs(600, 32, 5, 0.3)
    made = layout.lay_out(vectors, unreported)
    guesser = KNeighborsClassifier().fit(made.positions[:300].astype(float), members[:300])
    assert guesser.score(made.positions[300:].astype(float), members[300:]) > 0.98
    assert adjusted_mutual_info_score(members, made.clusters) > 0.98
    assert len(np.unique(made.positions, axis=0)) > 3 * layout.LANDMARKS  # not piled on them


@pytest.mark.parametrize(("count", "spread"), [(1, 1), (2, 1), (12, 1), (30, 0)])
def test_few_or_identical_photos_are_laid_out(count, spread, monkeypatch):
    monkeypatch.setattr(layout, "LANDMARKS", 20)
    made = layout.lay_out(blobs(count, 8, 1, spread)[0], unreported)
    assert made.positions.shape == (count, 2)
    assert made.positions.max() < layout.SIDE
    assert made.clusters.max() < len(made.means)


def test_the_plane_keeps_neighbours_as_well_as_scikit_learns_tsne():
    digits = PCA(20, random_state=0).fit_transform(load_digits().data[:400]).astype(np.float32)
    theirs = TSNE(max_iter=500, random_state=0).fit_transform(digits)
    assert (
        trustworthiness(digits, tsne(digits, unreported)) > trustworthiness(digits, theirs) - 0.005
    )
