import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn.mixture import GaussianMixture

from labelpond.errors import InputError
from labelpond.segmentation.mixture.density import family_of, log_joint
from labelpond.segmentation.mixture.em import Em
from labelpond.segmentation.mixture.fitting import SflaEm
from labelpond.segmentation.mixture.histogram import Histogram
from labelpond.segmentation.mixture.sfla import Sfla, partition
from labelpond.segmentation.mixture.starts import random_mixtures


def gennorm(mean, deviation, shape):
    return stats.gennorm(shape, mean, deviation / stats.gennorm(shape).std())


def sample(classes, size=200_000, seed=0):
    rng = np.random.default_rng(seed)
    parts = [gennorm(*rest).rvs(int(prior * size), random_state=rng) for prior, *rest in classes]
    return np.concatenate(parts)


TWO = [(0.7, 100, 15, 1.5), (0.3, 170, 20, 3.0)]
THREE = [(0.2, 40, 8, 2.0), (0.5, 100, 12, 1.3), (0.3, 180, 15, 4.0)]


@pytest.mark.parametrize("shape", [1, 1.5, 2, 6])
def test_the_density_is_scipys(shape):
    x = np.linspace(0, 1, 11)
    (joint,) = log_joint(np.array([[0.5], [0.4], [0.2], [shape]]), x)
    assert joint == pytest.approx(np.log(0.5) + gennorm(0.4, 0.2, shape).logpdf(x))


@pytest.mark.parametrize("classes", [TWO, THREE])
@pytest.mark.parametrize("seed", range(3))
def test_known_parameters_are_recovered(classes, seed):
    report = SflaEm(bins=256).fit_mixture(sample(classes), len(classes), seed).report("t1")
    found = [(one.prior, one.mean, one.deviation, one.shape) for one in report.classes]
    assert np.array(found) == pytest.approx(np.array(classes), rel=0.05)
    assert report.converged


def test_the_threshold_is_where_the_weighted_densities_cross():
    dark, bright = (gennorm(*rest) for _, *rest in TWO)
    crossing = optimize.brentq(lambda x: 0.7 * dark.pdf(x) - 0.3 * bright.pdf(x), 100, 170)
    fit = SflaEm(bins=256).fit_mixture(sample(TWO), 2, seed=0)
    assert fit.thresholds == pytest.approx([crossing], abs=fit.histogram.width)


def test_the_report_is_in_the_scans_units():
    values = sample(TWO)
    report = SflaEm().fit_mixture(values, 2, seed=0).report("t1")
    true_density = sum(prior * gennorm(*rest).pdf(values) for prior, *rest in TWO)
    assert report.em_trace[-1] == pytest.approx(np.log(true_density).mean(), abs=0.005)
    assert report.em_trace[0] == pytest.approx(report.sfla_trace[-1])
    assert np.sum(report.class_densities, axis=0) == pytest.approx(report.density, abs=0.001)


@given(st.integers(0, 10**6), st.integers(2, 8), st.sampled_from([2, 5, 40, 1000]))
@pytest.mark.parametrize("model", ["generalized", "gaussian", "tied"])
def test_em_never_lowers_the_likelihood(model, seed, classes, levels):
    rng = np.random.default_rng(seed)
    histogram = Histogram.of(rng.choice(levels, 5000, p=rng.dirichlet(np.ones(levels))), 128)
    family = family_of(len(histogram.shares), model)
    start = random_mixtures(histogram, classes, 1, family, rng)[0]
    em_result = Em(iterations=60, tolerance=1e-12).fit(histogram, start, family)
    assert np.diff(em_result.trace).min() > -1e-10
    assert em_result.mixture[0].sum() == pytest.approx(1)


def test_em_says_when_it_ran_out_of_iterations():
    assert (
        not SflaEm(start="otsu", em=Em(iterations=1))
        .fit_mixture(sample(TWO), 2, 0)
        .em_result.converged
    )


def test_the_papers_sfla_never_loses_its_best_frog_and_beats_random_search():
    leaping = Sfla(frogs=30, memeplexes=5, leaps=5, shuffles=12, learning=0, scouts=0)
    drawing, family = Sfla(frogs=500, shuffles=1, learning=0, scouts=0), family_of(128)
    histogram, rng = Histogram.of(sample(THREE), 128), np.random.default_rng(0)
    traces = np.array([leaping.search(histogram, 3, family, rng)[1] for _ in range(10)])
    drawn = [drawing.search(histogram, 3, family, rng)[1][0] for _ in range(10)]
    assert (np.diff(traces) >= 0).all()
    assert traces[:, -1].mean() > np.mean(drawn)


def test_frogs_are_dealt_round_robin():
    memeplexes = partition(np.array([0.0, 5, 4, 3, 2, 1]), 2)
    assert [members.tolist() for members in memeplexes] == [[1, 3, 5], [2, 4, 0]]


def test_the_seed_decides_the_fit():
    first, again, other = (SflaEm().fit_mixture(sample(TWO), 2, s).report("") for s in (1, 1, 2))
    assert first == again
    assert first.sfla_trace != other.sfla_trace


@pytest.mark.parametrize("scale", [1, 0.25, 257])
def test_grey_levels_do_not_make_a_comb(scale):
    shares = Histogram.of(np.arange(300.0).repeat(3) * scale, 128).shares
    assert shares == pytest.approx(np.full(100, 0.01))


def test_a_wild_voxel_does_not_move_the_threshold():
    clean, wild = sample(TWO), np.append(sample(TWO), 1e9)
    thresholds = [SflaEm().fit_mixture(values, 2, 0).thresholds for values in (clean, wild)]
    assert thresholds[1] == pytest.approx(thresholds[0], abs=2)


def test_a_constant_image_is_refused():
    with pytest.raises(InputError, match="one intensity"):
        SflaEm().fit_mixture(np.full(100, 7), 2, 0)


@pytest.mark.parametrize("start", ["random", "kmeans", "otsu"])
def test_the_other_starts_solve_an_easy_histogram(start):
    fit = SflaEm(start=start).fit_mixture(sample(TWO), 2, seed=0)
    assert fit.means == pytest.approx([100, 170], abs=1)
    assert fit.sfla_trace == []


def test_sfla_finds_a_small_class_that_otsus_start_misses():
    values = sample([(0.6, 100, 25, 2), (0.37, 220, 25, 2), (0.03, 70, 3, 2)])
    assert SflaEm().fit_mixture(values, 3, 0).means == pytest.approx([70, 100, 220], abs=2)
    assert SflaEm(start="otsu").fit_mixture(values, 3, 0).means[0] != pytest.approx(70, abs=10)


def test_eight_classes_are_recovered():
    means = np.arange(8) * 50.0
    values = sample([(1 / 8, mean, 8, 2.5) for mean in means])
    fit = SflaEm(sfla=Sfla(shuffles=4)).fit_mixture(values, 8, 0)
    assert fit.means == pytest.approx(means, abs=1)


@pytest.mark.parametrize(("model", "covariance"), [("gaussian", "full"), ("tied", "tied")])
def test_plain_gaussians_are_scikit_learns(model, covariance):
    values = sample(TWO, 20_000)
    peer = GaussianMixture(2, covariance_type=covariance, tol=1e-8, random_state=0)
    order = peer.fit(values[:, None]).means_.ravel().argsort()
    fit = SflaEm(model=model, bins=256).fit_mixture(values, 2, 0)
    assert fit.means == pytest.approx(peer.means_.ravel()[order], abs=0.2)
    between = np.linspace(110, 160, 6)
    expected = peer.predict_proba(between[:, None]).T[order]
    assert fit.posteriors(between) == pytest.approx(expected, abs=0.01)


def test_a_wide_class_does_not_claim_the_far_tail_of_a_narrow_one():
    fit = SflaEm().fit_mixture(sample([(0.5, 100, 40, 2), (0.5, 180, 5, 2)]), 2, 0)
    assert fit.posteriors(np.array([-1e6, 1e6])).argmax(axis=0).tolist() == [0, 1]
