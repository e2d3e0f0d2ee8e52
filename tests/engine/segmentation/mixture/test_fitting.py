import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from labelpond.errors import InputError
from labelpond.segmentation.mixture.density import log_density
from labelpond.segmentation.mixture.em import Em
from labelpond.segmentation.mixture.fitting import SflaEm
from labelpond.segmentation.mixture.histogram import Histogram
from labelpond.segmentation.mixture.sfla import Sfla, deal, random_frogs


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
    assert log_density(x, 0.4, 0.2, float(shape)) == pytest.approx(
        gennorm(0.4, 0.2, shape).logpdf(x)
    )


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
def test_em_never_lowers_the_likelihood(seed, classes, levels):
    rng = np.random.default_rng(seed)
    histogram = Histogram.of(rng.choice(levels, 5000, p=rng.dirichlet(np.ones(levels))), 128)
    start = random_frogs(histogram, classes, 1, rng)[0]
    ascent = Em(iterations=60, tolerance=1e-12).climb(histogram, start)
    assert np.diff(ascent.trace).min() > -1e-10
    assert ascent.mixture[0].sum() == pytest.approx(1)


def test_em_says_when_it_ran_out_of_iterations():
    assert not SflaEm(em=Em(iterations=1)).fit_mixture(sample(TWO), 2, 0).ascent.converged


def test_sfla_never_loses_its_best_frog_and_beats_random_search():
    histogram, rng = Histogram.of(sample(THREE), 128), np.random.default_rng(0)
    traces = np.array([Sfla().search(histogram, 3, rng)[1] for _ in range(10)])
    drawn = [Sfla(frogs=500, shuffles=1).search(histogram, 3, rng)[1][0] for _ in range(10)]
    assert (np.diff(traces) >= 0).all()
    assert traces[:, -1].mean() > np.mean(drawn)


def test_frogs_are_dealt_round_robin():
    memeplexes = deal(np.array([0.0, 5, 4, 3, 2, 1]), 2)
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
